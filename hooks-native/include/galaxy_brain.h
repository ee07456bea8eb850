/* The C ABI of galaxy-brain. `gb on --languages` unpacks this header and its library.
 *
 * No function here fails aloud: when capture is off or breaks, it does nothing.
 * Later versions add functions and JSON keys, and never change those below. */
#ifndef GALAXY_BRAIN_H
#define GALAXY_BRAIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* 1 */
uint32_t gb_abi_version(void);

/* Describes the value with this handle as JSON: at most `items` items of a list, `keys` entries
 * or fields, and `chars` characters. The text must stay valid until the next call. NULL if unreadable. */
typedef const char *(*gb_read_value)(void *context, uint64_t handle, size_t items, size_t keys, size_t chars);

/* Budgets, redacts and stores one failure. Returns 1 if it was stored, else 0.
 *
 * `draft` is UTF-8 JSON, described in docs/adding-a-runtime.md. The least that makes a record is
 *     {"language": "c", "thrown": {"type": "Timeout", "message": "no answer"}}
 * `site` is any text that is equal for the repeats of one failure; past ten of them they are only
 * counted. `read` may be NULL if the draft has no handles.
 *
 * Any thread may call it. A signal handler may not. */
int gb_capture(const char *site, const char *draft, gb_read_value read, void *context);

/* Charges the hook's time budget with work of the caller's own; gb_capture charges its own.
 * Returns 1 while there is room to look at failures that the program lives through, else 0. */
int gb_spend(uint64_t nanoseconds);

/* Adds a line to the log that GB_DEBUG asks for. It is not redacted: give no value of the program's. */
void gb_log(const char *part, const char *line);

/* Linux: notes SIGSEGV, SIGBUS, SIGFPE, SIGILL and SIGABRT for the next `gb` command to resolve,
 * then lets each signal take its course. Handlers installed earlier still run.
 * The calling thread gets a spare stack, so that its overflow is noted too; call it again on
 * other threads for theirs. Naming the library in LD_PRELOAD calls it for the main thread.
 * Returns 1 if the handler is installed, else 0. */
int gb_install_fault_handler(void);

#ifdef __cplusplus
}
#endif

#endif
