#pragma once

// Seconds since some fixed moment, never going back.
double wall_seconds(void);

// Processor seconds that all threads of this process have used.
double cpu_seconds(void);

// The same for the calling thread alone.
double thread_seconds(void);
