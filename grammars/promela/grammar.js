// @ts-check
// Promela as Spin 6.5 reads it.
//
// Separators between statements are optional here, so that an editor can use the grammar on text
// in which line breaks separate. `weave` makes them explicit first, and checks for them afterwards.

/** Binary operators, loosest first. */
const BINARY = [
  ["||"],
  ["&&"],
  [], // The temporal operators bind here.
  ["|"],
  ["^"],
  ["&"],
  ["==", "!="],
  ["<", "<=", ">", ">="],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "%"],
];
const KEYWORDS = `active assert atomic bit bool byte c_code c_decl c_expr c_state c_track chan
  D_proctype d_step do empty enabled eval false fi for full get_priority goto
  hidden if init inline int len local ltl mtype nempty never nfull notrace np_ od
  of pc_value pid printf printm priority proctype provided return run select
  set_priority short show skip timeout trace true typedef unless unsigned xr xs`;
const IMPLICATION = 1;
const LOOSEST = 2;
const TEMPORAL = LOOSEST + 2;
const UNARY = LOOSEST + BINARY.length;
const POSTFIX = UNARY + 1;

/** @type {(item: RuleOrLiteral) => Rule} */
const list = (item) => seq(item, repeat(seq(",", item)));

/** @type {(...inside: RuleOrLiteral[]) => Rule} */
const parenthesized = (...inside) => seq("(", ...inside, ")");

/**
 * Spin drops a separator in front of any closing brace.
 * @type {(inside: RuleOrLiteral) => Rule}
 */
const braced = (inside) => seq("{", inside, optional(";"), "}");

/** @type {(level: number, operand: RuleOrLiteral, operators: string[]) => Rule} */
const infix = (level, operand, operators) =>
  prec.left(level, seq(operand, operators.length > 1 ? choice(...operators) : operators[0], operand));

/** @type {(operand: RuleOrLiteral) => Rule[]} */
const arithmetic = (operand) =>
  BINARY.flatMap((operators, level) =>
    operators.length ? [infix(LOOSEST + level, operand, operators)] : [],
  );

/** @type {($: GrammarSymbols<string>) => Rule} */
const name = ($) => alias($.identifier, $.name);

/** @type {($: GrammarSymbols<string>) => Rule} */
const body = ($) => seq("{", repeat(item($)), "}");

/** @type {($: GrammarSymbols<string>) => Rule} */
const item = ($) =>
  choice($._statement, $.unless, $.declaration, $.xr, $.xs, $.label, ";", "->");

/** @type {($: GrammarSymbols<string>) => Rule} */
const unit = ($) =>
  choice($.proctype, $.init, $.never, $.trace, $.notrace, $.ltl, $.typedef, $.mtype, $.inline, $.c_state);

/** @type {($: GrammarSymbols<string>) => Rule} */
const reference = ($) => choice($.identifier, $.index, $.field);

/** @type {($: GrammarSymbols<string>) => Rule} */
const primary = ($) =>
  choice(
    reference($),
    $.constant,
    $.function,
    $.poll,
    $.remote,
    $.c_expr,
  );

export default grammar({
  name: "promela",

  word: ($) => $.identifier,

  // Otherwise a keyword is taken as a name wherever it cannot be the keyword.
  reserved: { global: ($) => [...KEYWORDS.split(/\s+/), $.else, $.break] },

  extras: ($) => [/\s/, $.comment, $.directive],

  // Only a symbol table tells `P:x`, a remote variable, from a label or the end of a conditional.
  conflicts: ($) => [
    [$.label, $.remote],
    [$._expression, $.remote],
  ],

  rules: {
    model: ($) => choice(repeat(choice(unit($), $.declaration, $.c_code, ";", "->")), $.advice),
    // The code of an aspect, with its delimiters, which editors inject into this grammar.
    advice: ($) =>
      seq("{#", choice(repeat(choice(unit($), item($))), repeat1($.option)), token(prec(1, "#}"))),

    proctype: ($) =>
      seq(
        optional($.active),
        choice("proctype", "D_proctype"),
        name($),
        $.parameters,
        optional($.priority),
        optional($.provided),
        body($),
      ),
    active: ($) => seq("active", optional(seq("[", $._expression, "]"))),
    parameters: ($) => parenthesized(repeat(choice($.declaration, ";"))),
    priority: ($) => seq("priority", alias($.constant, $.value)),
    provided: ($) => seq("provided", parenthesized($._expression)),
    init: ($) => seq("init", optional($.priority), body($)),
    never: ($) => seq("never", optional(name($)), body($)),
    trace: ($) => seq("trace", body($)),
    notrace: ($) => seq("notrace", body($)),
    ltl: ($) => seq("ltl", optional(name($)), braced($._formula)),
    inline: ($) =>
      seq("inline", name($), parenthesized(optional(list(name($)))), body($)),

    typedef: ($) =>
      seq("typedef", name($), "{", repeat1(choice($.declaration, ";")), "}"),
    mtype: ($) =>
      seq(
        optional($._visibility),
        $._mtype,
        optional("="),
        braced(repeat1(choice(alias($.identifier, $.symbol), ","))),
      ),
    declaration: ($) =>
      prec.right(1, seq(optional($._visibility), $.type, list($.declarator))),
    _visibility: () => choice("hidden", "show", "local"),
    type: ($) =>
      choice(
        "bit",
        "bool",
        "byte",
        "chan",
        "int",
        "pid",
        "short",
        "unsigned",
        $._mtype,
        prec(1, name($)),
      ),
    _mtype: ($) => seq("mtype", optional(seq(":", name($)))),
    declarator: ($) =>
      prec.right(
        seq(
          name($),
          optional(choice($.size, $.width)),
          optional(seq("=", choice($._expression, $.channel, $.values))),
        ),
      ),
    size: ($) => seq("[", $._expression, "]"),
    width: ($) => seq(":", alias($.constant, $.value)),
    channel: ($) => seq("[", $._expression, "]", "of", braced(list($.type))),
    values: ($) => braced(list($._expression)),

    label: ($) => seq(name($), ":"),
    _statement: ($) =>
      choice(
        $.assign,
        $.send,
        $.receive,
        $.condition,
        $.assert,
        $.printf,
        $.printm,
        $.set_priority,
        $.else,
        $.break,
        $.goto,
        $.return,
        $.if,
        $.do,
        $.for,
        $.select,
        $.atomic,
        $.d_step,
        $.block,
        $.call,
        $.c_code,
      ),
    unless: ($) => seq($._statement, "unless", repeat($.label), $._statement),
    assign: ($) =>
      prec.right(
        1,
        seq(reference($), choice(seq("=", choice($._expression, $.call)), "++", "--")),
      ),
    send: ($) =>
      prec.right(
        1,
        seq(
          reference($),
          choice("!", "!!"),
          $._expression,
          choice(repeat(seq(",", $._expression)), parenthesized(list($._expression))),
        ),
      ),
    receive: ($) =>
      seq(reference($), choice("?", "??"), choice($._message, seq("<", $._message, ">"))),
    _message: ($) =>
      prec.right(
        choice(
          seq($._slot, optional(choice(seq(",", $._message), parenthesized($._message)))),
          parenthesized($._message),
        ),
      ),
    _slot: ($) =>
      choice(reference($), $.constant, $.eval, alias($._negative, $.unary)),
    _negative: ($) => seq("-", $.constant),
    eval: ($) => seq("eval", parenthesized(list($._expression))),
    condition: ($) => prec.right($._expression),
    assert: ($) => prec.right(seq("assert", $._expression)),
    printf: ($) =>
      seq("printf", parenthesized($.string, repeat(seq(",", $._expression)))),
    printm: ($) => seq("printm", parenthesized($._expression)),
    set_priority: ($) =>
      seq("set_priority", parenthesized($._expression, ",", $._expression)),
    else: () => "else",
    break: () => "break",
    goto: ($) => seq("goto", name($)),
    return: ($) => prec.right(seq("return", $._expression)),
    xr: ($) => seq("xr", list(reference($))),
    xs: ($) => seq("xs", list(reference($))),
    if: ($) => seq("if", repeat1($.option), "fi"),
    do: ($) => seq("do", repeat1($.option), "od"),
    option: ($) => seq("::", repeat1(item($))),
    for: ($) => seq("for", $.range, optional(";"), body($)),
    select: ($) => seq("select", $.range),
    range: ($) =>
      parenthesized(
        reference($),
        choice(seq(":", $._expression, "..", $._expression), seq("in", reference($))),
      ),
    atomic: ($) => seq("atomic", body($)),
    d_step: ($) => seq("d_step", body($)),
    block: ($) => body($),
    // `weave` puts the inline's body behind each call.
    call: ($) =>
      prec.right(
        1,
        seq(name($), parenthesized(optional(list($._expression))), optional(body($))),
      ),

    _expression: ($) =>
      choice(primary($), $.binary, $.unary, $.parentheses, $.conditional, $.run),
    binary: ($) => choice(...arithmetic($._expression)),
    unary: ($) => prec(UNARY, seq(choice("!", "-", "~"), $._expression)),
    parentheses: ($) => parenthesized($._expression),
    conditional: ($) =>
      parenthesized($._expression, "->", $._expression, ":", $._expression),
    run: ($) =>
      seq("run", name($), parenthesized(optional(list($._expression))), optional($.priority)),
    index: ($) => prec(POSTFIX, seq(reference($), "[", $._expression, "]")),
    field: ($) => prec(POSTFIX, seq(reference($), ".", name($))),
    function: ($) =>
      seq(
        choice("len", "empty", "nempty", "full", "nfull", "enabled", "pc_value", "get_priority"),
        parenthesized($._expression),
      ),
    poll: ($) => seq(reference($), choice("?", "??"), "[", $._message, "]"),
    remote: ($) =>
      prec.dynamic(
        -1,
        seq(reference($), choice("@", ":"), name($), optional(seq("[", $._expression, "]"))),
      ),
    constant: () =>
      choice(/\d+/, /'([^\\\n]|\\.)'/, "true", "false", "skip", "timeout", "np_"),

    _formula: ($) =>
      choice(
        primary($),
        alias($._formula_binary, $.binary),
        alias($._formula_unary, $.unary),
        alias($._formula_parentheses, $.parentheses),
      ),
    _formula_binary: ($) =>
      choice(
        ...arithmetic($._formula),
        infix(IMPLICATION, $._formula, ["->", "<->", "implies", "equivalent"]),
        infix(TEMPORAL, $._formula, [
          "U",
          "V",
          "W",
          "until",
          "stronguntil",
          "weakuntil",
          "release",
        ]),
      ),
    _formula_unary: ($) =>
      prec(
        UNARY,
        seq(choice("!", "-", "~", "[]", "<>", "X", "always", "eventually", "next"), $._formula),
      ),
    _formula_parentheses: ($) => parenthesized($._formula),

    c_code: ($) => seq(choice("c_code", "c_decl"), optional($.c_guard), $.c_block),
    c_expr: ($) => seq("c_expr", optional($.c_guard), $.c_block),
    c_state: ($) => seq(choice("c_state", "c_track"), $.string, $.string, optional($.string)),
    // eslint-disable-next-line no-useless-escape -- In the syntax of Rust, a bare `[` opens a class.
    c_guard: ($) => seq("[", repeat(choice($.c_guard, /[^\[\]]+/)), "]"),
    c_block: ($) =>
      seq("{", repeat(choice($.c_block, $.string, /'([^\\\n]|\\.)'/, /[^{}"']+/, "'")), "}"),

    identifier: () => /[A-Za-z_$][\w$]*/,
    string: () => /"([^"\\\n]|\\(.|\r?\n))*"/,
    comment: () => token(choice(/\/\/([^\\\n]|\\(.|\r?\n))*/, /\/\*([^*]|\*+[^*/])*\*+\//)),
    directive: () => /#([^\\\n]|\\(.|\r?\n))*/,
  },
});
