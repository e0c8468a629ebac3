// A module without a script.
// RUN: transform-interpreter
// expected-error {{the module has no transform.named_sequence @__transform_main}}
func.func @main() {
  return
}
