/* native.c: the methods of the plugin's `Native` object, each a thin cover of one call in cerium.h. */
#include <stdlib.h>

#include "jni/host.h"
#include "jni/java.h"

#define UNUSED __attribute__((unused))

/* What a Java `long` stands for: a plan or a task, and the callbacks that must outlive it. */
typedef struct {
    ce_plan *plan;
    ce_task *task;
    ce_host host;
} handle;

static handle *handle_at(jlong address) { return (handle *)(intptr_t)address; }

static void close_handle(JNIEnv *env, UNUSED jobject self, jlong address) {
    handle *closing = handle_at(address);
    if (closing->task) ce_task_close(closing->task);
    if (closing->plan) ce_plan_close(closing->plan);
    (*env)->DeleteGlobalRef(env, closing->host.context);
    free(closing);
}

/* Opens a task of `plan`, or a plan if that is NULL. A plan uses only the memory callbacks. */
static jlong open_handle(JNIEnv *env, ce_plan *plan, jbyteArray json, jobject callbacks) {
    handle *opened = calloc(1, sizeof *opened);
    jobject kept = opened ? (*env)->NewGlobalRef(env, callbacks) : NULL;
    if (!kept) {
        free(opened);
        (*env)->ThrowNew(env, ce_java.out_of_memory, "Cerium could not allocate a handle");
        return 0;
    }
    opened->host = ce_java_host(kept);
    char *text = ce_java_text(env, json);
    if (text) {
        ce_error err = {0};
        const ce_status status = plan ? ce_task_open(plan, text, &opened->host, &opened->task, &err)
                                      : ce_plan_open(text, &opened->host.memory, &opened->plan, &err);
        free(text);
        if (status != CE_OK) {
            *opened = (handle){.host = opened->host};
            ce_java_throw(env, &err);
        }
    }
    if (!(*env)->ExceptionCheck(env)) return (jlong)(intptr_t)opened;
    close_handle(env, NULL, (jlong)(intptr_t)opened);
    return 0;
}

static jlong open_plan(JNIEnv *env, UNUSED jobject self, jbyteArray json, jobject memory) {
    return open_handle(env, NULL, json, memory);
}

static jlong open_task(JNIEnv *env, UNUSED jobject self, jlong plan, jbyteArray json, jobject host) {
    return open_handle(env, handle_at(plan)->plan, json, host);
}

static jobject next_chunk(JNIEnv *env, UNUSED jobject self, jlong task) {
    ce_error err = {0};
    ce_chunk chunk = {0};
    if (ce_task_next(handle_at(task)->task, &chunk, &err) != CE_OK) ce_java_throw(env, &err);
    if ((*env)->ExceptionCheck(env) || !chunk.data) return NULL;
    if (chunk.size_bytes > INT32_MAX) {
        (*env)->ThrowNew(env, ce_java.out_of_memory, "Cerium made a row that is too large for Java");
        return NULL;
    }
    jobject bytes = (*env)->NewDirectByteBuffer(env, (void *)chunk.data, (jlong)chunk.size_bytes);
    if (!bytes) return NULL;
    return (*env)->NewObject(env, ce_java.chunk, ce_java.new_chunk, bytes, (jlong)chunk.rows, (jint)chunk.partition);
}

static void spill(JNIEnv *env, UNUSED jobject self, jlong task, jlong bytes) {
    ce_error err = {0};
    size_t released;
    if (ce_task_spill(handle_at(task)->task, (size_t)bytes, &released, &err) != CE_OK) ce_java_throw(env, &err);
}

static jlongArray metrics(JNIEnv *env, UNUSED jobject self, jlong task) {
    _Static_assert(sizeof(ce_metrics) == 7 * sizeof(jlong), "NodeTotals.scala reads seven longs for each node");
    size_t nodes;
    const ce_metrics *totals = ce_task_metrics(handle_at(task)->task, &nodes);
    const jsize length = (jsize)(nodes * sizeof *totals / sizeof(jlong));
    jlongArray copy = (*env)->NewLongArray(env, length);
    if (copy && length > 0) (*env)->SetLongArrayRegion(env, copy, 0, length, (const jlong *)totals);
    return copy;
}

static jlong live_bytes(UNUSED JNIEnv *env, UNUSED jobject self) { return (jlong)ce_live_bytes(); }

static void trim(UNUSED JNIEnv *env, UNUSED jobject self) { ce_trim(); }

static jstring instruction_set(JNIEnv *env, UNUSED jobject self) {
    const char *name = ce_instruction_set();
    return name ? (*env)->NewStringUTF(env, name) : NULL;
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, UNUSED void *reserved) {
    const JNINativeMethod methods[] = {
        {"openPlan", "([BL" CE_JAVA_PACKAGE "NativeMemory;)J", (void *)open_plan},
        {"openTask", "(J[BL" CE_JAVA_PACKAGE "NativeHost;)J", (void *)open_task},
        {"next", "(J)L" CE_JAVA_PACKAGE "Chunk;", (void *)next_chunk},
        {"spill", "(JJ)V", (void *)spill},
        {"metrics", "(J)[J", (void *)metrics},
        {"close", "(J)V", (void *)close_handle},
        {"liveBytes", "()J", (void *)live_bytes},
        {"trim", "()V", (void *)trim},
        {"instructionSet", "()Ljava/lang/String;", (void *)instruction_set},
    };
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK || !ce_java_init(vm, env)) return JNI_ERR;
    jclass native = (*env)->FindClass(env, CE_JAVA_PACKAGE "Native$");
    if (!native || (*env)->RegisterNatives(env, native, methods, sizeof methods / sizeof *methods)) return JNI_ERR;
    return JNI_VERSION_1_8;
}
