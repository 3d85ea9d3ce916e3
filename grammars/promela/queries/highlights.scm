[
  "active" "assert" "atomic" "c_code" "c_decl" "c_expr" "c_state" "c_track" "D_proctype" "d_step"
  "do" "fi" "for" "goto" "hidden" "if" "in" "init" "inline" "local" "ltl" "never" "notrace" "od" "of"
  "priority" "proctype" "provided" "return" "run" "select" "show" "trace" "typedef" "unless" "xr"
  "xs" "::" (else) (break)
] @keyword

["bit" "bool" "byte" "chan" "int" "mtype" "pid" "short" "unsigned"] @type
(type (name) @type)
(typedef (name) @type)

[
  "len" "empty" "nempty" "full" "nfull" "enabled" "pc_value" "get_priority" "set_priority" "eval"
  "printf" "printm"
] @function
(proctype (name) @function)
(inline . (name) @function)
(call (name) @function)
(run (name) @function)

(label (name) @label)
(goto (name) @label)
(remote (name) @label)
(field (name) @property)
(declarator (name) @variable)
((identifier) @variable (#not-match? @variable "^[$]"))
((identifier) @variable.parameter (#match? @variable.parameter "^[$]"))
(symbol) @constant

[(constant) (value)] @number
(string) @string
(comment) @comment
(directive) @keyword.directive

[
  "->" "!" "!!" "?" "??" "=" "++" "--" "&&" "||" "==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "%" "@"
  "[]" "<>" "<->" "U" "V" "W" "X" "always" "eventually" "next" "until" "stronguntil" "weakuntil"
  "release" "implies" "equivalent"
] @operator
