#ifndef WORKERS
#define WORKERS 3
#endif
