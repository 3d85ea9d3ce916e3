[
  "before" "after" "around" "declare" "pointcut" "param" "define" "import" "warning" "error"
  "require" "model" "search" "expect" "reachable" "assume" "accept" "otherwise" "if"
  "provided" "undefine" "contains" (modifier)
] @keyword

["safety" "acceptance" "non-progress" "fair" "ignore-end" "claim" "pass" "no-failure" "fail"] @constant
(expect (name) @constant)
(accept (name) @constant)

(call (name) @function)
(pointcut (name) @function)
(import (name) @module)
(define (name) @constant)
(undefine (name) @constant)
(param (name) @variable.parameter)
(argument . (name) @variable.parameter)
(parameter) @variable.parameter

["&&" "||" "!" "="] @operator
(string) @string
(regex) @string.regexp
(number) @number
(comment) @comment
