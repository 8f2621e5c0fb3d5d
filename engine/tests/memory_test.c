#include "base/pages.h"
#include "tests/support/support.h"

static void count_call(void *calls) { ++*(int *)calls; }

static void destroying_a_pool_frees_its_whole_tree(void **state) {
    (void)state;
    test_task task;
    test_task_open(&task, 64 * CE_MIB);
    const size_t before = ce_pools_live_bytes();
    ce_pool *parent = ce_pool_child(task.pipeline.pool, &task.err), *child = ce_pool_child(parent, &task.err);
    int calls = 0;
    assert_non_null(ce_pool_alloc(parent, 100, &task.err));
    assert_non_null(ce_pool_alloc(child, 3 * CE_MIB, &task.err));
    CHECK_OK(ce_pool_defer(child, count_call, &calls, &task.err), &task.err);
    assert_true(ce_pool_bytes(parent) > 3 * CE_MIB && task.granted_bytes >= ce_pool_bytes(parent));
    ce_pool_destroy(parent);
    assert_int_equal(calls, 1);
    assert_int_equal(ce_pools_live_bytes(), before);
    ce_pool_settle(task.pipeline.pool);
    assert_int_equal(task.granted_bytes, 0);
    test_task_close(&task);
}

static void an_overdraft_succeeds_but_affords_nothing(void **state) {
    (void)state;
    test_task task;
    test_task_open(&task, 4 * CE_MIB);
    ce_pool *pool = task.pipeline.pool;
    assert_true(ce_pool_affords(pool, 3 * CE_MIB));
    assert_false(ce_pool_affords(pool, 5 * CE_MIB));
    void *large = ce_pool_alloc(pool, 6 * CE_MIB, &task.err);
    assert_non_null(large);
    assert_false(ce_pool_affords(pool, 0));
    ce_pool_free(large);
    assert_true(ce_pool_affords(pool, CE_MIB));
    assert_null(ce_pool_alloc(pool, SIZE_MAX - 8, &task.err));
    assert_string_equal(task.err.condition, CE_ERROR_OUT_OF_MEMORY);
    test_task_close(&task);
}

static void an_arena_stays_bounded_as_requests_creep_up(void **state) {
    (void)state;
    test_task task;
    test_task_open(&task, SIZE_MAX);
    ce_arena arena = {.pool = task.pipeline.pool};
    for (size_t bytes = 1; bytes < CE_MIB; bytes += 997) {
        ce_arena_reset(&arena);
        uint8_t *memory = ce_arena_alloc(&arena, bytes, &task.err);
        assert_true(memory && (uintptr_t)memory % 16 == 0);
        memory[bytes + CE_SLACK_BYTES - 1] = 1;
    }
    assert_true(ce_pool_bytes(arena.pool) < 8 * CE_MIB);
    test_task_close(&task);
}

static void pages_are_reused_bounded_and_trimmed(void **state) {
    (void)state;
    uint64_t seed = 1;
    size_t largest = 0;
    for (int round = 0; round < 300; round++) {
        const size_t bytes = CE_PAGES_MIN_BYTES + test_below(&seed, 32 * CE_MIB), size = ce_pages_size(bytes);
        assert_in_range(size, bytes, bytes + bytes / 4 + 8 * CE_KIB);
        uint8_t *pages = ce_pages_take(size);
        assert_non_null(pages);
        pages[size - 1] = 1;
        ce_pages_give(pages, size);
        assert_ptr_equal(ce_pages_take(size), pages);
        ce_pages_give(pages, size);
        largest = CE_MAX(largest, size);
        assert_true(ce_pages_spare_bytes() <= largest + largest / 4 + 16 * CE_MIB);
    }
    ce_pages_trim();
    assert_int_equal(ce_pages_spare_bytes(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(destroying_a_pool_frees_its_whole_tree),
        cmocka_unit_test(an_overdraft_succeeds_but_affords_nothing),
        cmocka_unit_test(an_arena_stays_bounded_as_requests_creep_up),
        cmocka_unit_test(pages_are_reused_bounded_and_trimmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
