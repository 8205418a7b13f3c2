#include "base/os/threads.h"

#include <stdint.h>
#include <windows.h>

enum { NANOSECONDS = 1000000000, TICKS = 10000000 };
enum { HIGH_RESOLUTION = 2 }; // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which older MinGWs lack

// A mask has 64 bits. A process that may use more cores has none.
int core_count(void) {
    DWORD_PTR ours = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &ours, &all);
    return ours != all ? __builtin_popcountll(ours) : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

int thread_start(pthread_t *thread, void *(*work)(void *), void *context) {
    return pthread_create(thread, NULL, work, context);
}

// Sleep counts in steps of 16 ms. The finer timer came with Windows 10.
void sleep_seconds(double seconds) {
    if (!(seconds > 0)) return;
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(seconds * TICKS) - 1};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep((DWORD)(seconds * 1000) + 1);
    if (timer) CloseHandle(timer);
}

void condition_init(pthread_cond_t *condition) {
    pthread_cond_init(condition, NULL);
}

void condition_wait_for(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds) {
    int64_t nanoseconds = (int64_t)(seconds > 0 ? seconds * NANOSECONDS : 0);
    pthread_cond_timedwait_relative_np(
        condition, lock, &(struct timespec){nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS});
}
