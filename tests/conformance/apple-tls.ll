; A thread-local's address is a call on Darwin, so it must stay out of another call's sequence.
; targets: arm64-apple-macosx
; has: (?s)blr\s+x\d+.*mov\s+w0, #1\b.*\s_use
target triple = "arm64-apple-macosx14.0.0"
@slot = thread_local global i32 0
declare void @use(i64, ptr)
define void @pass_slot() {
  call void @use(i64 1, ptr @slot)
  ret void
}
