; On Apple's AArch64 a va_list is one pointer, and a copy of it is 8 bytes.
; targets: arm64-apple-macosx
; lacks: \[x0, #8\]|\bq\d
target triple = "arm64-apple-macosx14.0.0"
declare void @use(ptr)
define void @copy_list(ptr %list) {
  %copy = alloca ptr
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  call void @use(ptr %copy)
  ret void
}
