// @ts-check
// The aspect language, for highlighting. `weave` itself reads aspects with `src/aspect/parse`.

/** @type {(item: RuleOrLiteral) => Rule} */
const list = (item) => optional(seq(item, repeat(seq(",", item)), optional(",")));

const LINE_COMMENT = /\/\/[^\r\n]*/;
const BLOCK_COMMENT = /\/\*([^*]|\*+[^*/])*\*+\//;
const STRING = /"([^"\\\r\n]|\\.)*"/;

export default grammar({
  name: "weave_aspect",

  word: ($) => $.name,

  extras: ($) => [/\s/, $.comment],

  rules: {
    aspect: ($) =>
      repeat(
        choice(
          $.advice,
          $.declare,
          $.pointcut,
          $.param,
          $.provided,
          $.define,
          $.undefine,
          $.import,
          $.rule,
          $.model,
          $.search,
          $.expect,
          $.reachable,
          $.assume,
          $.accept,
          ";",
        ),
      ),

    advice: ($) =>
      seq(repeat($.modifier), choice("before", "after", "around"), ":", $._pointcut, $._body),
    declare: ($) => seq(repeat($.modifier), "declare", optional(seq(":", $._pointcut)), $._body),
    _body: ($) => seq($.code, optional(seq("otherwise", $.string))),
    modifier: () => choice("atomic", "each", "optional"),
    pointcut: ($) => seq("pointcut", $.name, "=", $._pointcut),
    param: ($) => seq("param", $.name, optional(seq("=", $._value, repeat($.arithmetic)))),
    provided: ($) => seq(repeat($.modifier), "provided", ":", $._pointcut, $.code),
    define: ($) => seq("define", $.name, optional(seq("=", choice($.code, $.text)))),
    undefine: ($) => seq("undefine", $.name),
    import: ($) =>
      seq(
        "import",
        choice($.string, $.name),
        optional(seq("(", list($.argument), ")")),
        optional(seq("if", choice($.parameter, $.number))),
      ),
    argument: ($) => seq($.name, "=", $._value),
    rule: ($) =>
      choice(
        seq(choice("warning", "error"), ":", $._pointcut, $.string),
        seq("require", ":", $._pointcut),
      ),
    model: ($) => seq("model", $.string),
    search: ($) =>
      seq(
        "search",
        choice("safety", "acceptance", "non-progress"),
        repeat(choice("fair", "ignore-end", seq("claim", $.name))),
      ),
    expect: ($) =>
      seq(
        "expect",
        choice("pass", "no-failure", seq("fail", optional($.name), optional($.string))),
      ),
    reachable: ($) => seq("reachable", choice($.code, seq(":", $._pointcut, optional($.code)))),
    assume: ($) => seq("assume", $.code),
    accept: ($) => seq("accept", $.name, repeat(seq(",", $.name))),

    _value: ($) => choice($._argument, $.code, $.name),
    _argument: ($) => choice($._pointcut, $.string, $.regex, $.number),
    _pointcut: ($) => choice($.call, $.parameter, $.operation, seq("(", $._pointcut, ")")),
    call: ($) => seq($.name, "(", list($._argument), ")"),
    operation: ($) =>
      choice(
        prec(4, seq("!", $._pointcut)),
        prec.left(3, seq($._pointcut, "contains", $._pointcut)),
        prec.left(2, seq($._pointcut, "&&", $._pointcut)),
        prec.left(1, seq($._pointcut, "||", $._pointcut)),
      ),

    // A `#}` in a string or a comment does not end it.
    code: () =>
      token(
        seq(
          "{#",
          repeat(
            choice(STRING, seq(LINE_COMMENT, /[\r\n]/), BLOCK_COMMENT, /[^#"/]/, /#+[^#}]/, /\/[^*/#]/),
          ),
          /\/?#+\}/,
        ),
      ),
    text: () => token(prec(-1, /[^\s{]([^\r\n/]|\/[^\r\n/*])*/)),
    arithmetic: () => /[-+*%<>=][^\r\n/]*/,
    name: () => /[A-Za-z_]\w*(-[A-Za-z]\w*)*/,
    parameter: () => /\$(\w+|\{\w+\})/,
    number: () => /-?\d+/,
    string: () => STRING,
    regex: () => /\/([^*/\\\r\n]|\\.)([^/\\\r\n]|\\.)*\//,
    comment: () => token(choice(LINE_COMMENT, BLOCK_COMMENT)),
  },
});
