; With optnone, the store and the load of a local stay for a debugger to see.
; targets: aarch64
; run: no
; has: (?s)\bstr\s+w0.*\bldr\s+w
target triple = "aarch64-unknown-linux-gnu"
define i32 @twice(i32 %x) noinline optnone {
  %local = alloca i32
  store i32 %x, ptr %local
  %again = load i32, ptr %local
  %result = mul i32 %again, 2
  ret i32 %result
}
