; A Windows triple never gets System V's library calls.
; targets: x86_64-pc-windows-msvc
; lacks: %r[sd]i
; may-refuse: windows
target triple = "x86_64-pc-windows-msvc"
define void @copy(ptr %to, ptr %from, i64 %size) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  ret void
}
