// Linked in by `ops/sanitize thread`. Debian's gRPC and Abseil are not instrumented, so this tells
// TSan that whoever takes a tag from a completion queue comes after whoever started its operation,
// and whoever takes a mutex after whoever had it.
#include <dlfcn.h>
#include <grpc/grpc.h>
#include <sanitizer/tsan_interface.h>
#include <stdbool.h>
#include <stdint.h>

#define IN_GRPC(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  __tsan_release(tag);
  return IN_GRPC(grpc_call_start_batch)(call, ops, nops, tag, reserved);
}

grpc_call_error grpc_server_request_registered_call(grpc_server* server, void* registered_method,
                                                    grpc_call** call, gpr_timespec* deadline,
                                                    grpc_metadata_array* request_metadata,
                                                    grpc_byte_buffer** optional_payload,
                                                    grpc_completion_queue* cq_bound_to_call,
                                                    grpc_completion_queue* cq_for_notification,
                                                    void* tag_new) {
  __tsan_release(tag_new);
  return IN_GRPC(grpc_server_request_registered_call)(
      server, registered_method, call, deadline, request_metadata, optional_payload,
      cq_bound_to_call, cq_for_notification, tag_new);
}

grpc_call_error grpc_server_request_call(grpc_server* server, grpc_call** call,
                                         grpc_call_details* details,
                                         grpc_metadata_array* request_metadata,
                                         grpc_completion_queue* cq_bound_to_call,
                                         grpc_completion_queue* cq_for_notification,
                                         void* tag_new) {
  __tsan_release(tag_new);
  return IN_GRPC(grpc_server_request_call)(server, call, details, request_metadata,
                                           cq_bound_to_call, cq_for_notification, tag_new);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  const grpc_event event = IN_GRPC(grpc_completion_queue_next)(cq, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

void AnnotateIgnoreReadsBegin(const char* file, int line);
void AnnotateIgnoreReadsEnd(const char* file, int line);

// Every argument of these methods is passed in a register, and only those that the method has are
// used. Abseil reads waiters' conditions while it has the mutex, on any thread.
#define MUTEX_METHOD(name, symbol, gives_up, takes)                                    \
  bool name(void* mutex, void* condition, int64_t high, uint32_t low) __asm__(symbol); \
  bool name(void* mutex, void* condition, int64_t high, uint32_t low) {                \
    static _Atomic(void*) found;                                                       \
    if (!found) found = dlsym(RTLD_NEXT, symbol);                                      \
    if (gives_up) __tsan_release(mutex);                                               \
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);                                      \
    const bool result = ((__typeof__(&(name)))found)(mutex, condition, high, low);     \
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);                                        \
    if (takes) __tsan_acquire(mutex);                                                  \
    return result;                                                                     \
  }
#define OF_MUTEX(method) "_ZN4absl7debian35Mutex" method

MUTEX_METHOD(Lock, OF_MUTEX("4LockEv"), false, true)
MUTEX_METHOD(LockWhen, OF_MUTEX("8LockWhenERKNS0_9ConditionE"), false, true)
MUTEX_METHOD(ReaderLock, OF_MUTEX("10ReaderLockEv"), false, true)
MUTEX_METHOD(Unlock, OF_MUTEX("6UnlockEv"), true, false)
MUTEX_METHOD(ReaderUnlock, OF_MUTEX("12ReaderUnlockEv"), true, false)
MUTEX_METHOD(Await, OF_MUTEX("5AwaitERKNS0_9ConditionE"), true, true)
MUTEX_METHOD(AwaitWithTimeout, OF_MUTEX("16AwaitWithTimeoutERKNS0_9ConditionENS0_8DurationE"), true,
             true)
MUTEX_METHOD(AwaitWithDeadline, OF_MUTEX("17AwaitWithDeadlineERKNS0_9ConditionENS0_4TimeE"), true,
             true)
MUTEX_METHOD(Notify, "_ZN4absl7debian312Notification6NotifyEv", true, false)
MUTEX_METHOD(WaitForNotification, "_ZNK4absl7debian312Notification19WaitForNotificationEv", false,
             true)
