/* host.h: the engine's callbacks, served by Java objects.
 *
 * An exception from Java stays pending while the engine unwinds, so Spark receives the very object that was thrown.
 * Meanwhile the callbacks refuse all work but the release of memory. */
#pragma once
#include <jni.h>

#include "cerium.h"

/* Borrows a global reference to a NativeHost, or to a NativeMemory if only the memory callbacks are used. */
ce_host ce_java_host(jobject host);
