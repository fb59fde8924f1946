/* detmetrics for C99, C++17 and CUDA sources. Link detmetrics::c.
 *
 * A call that fails returns NULL or a negative number, changes nothing, and leaves its message for
 * dm_last_error. No exception crosses this interface. Use each object on one thread at a time. */
#ifndef DETMETRICS_H
#define DETMETRICS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming, performance-enum-size): this is
 * C. */
typedef struct dm_evaluator dm_evaluator;
typedef struct dm_result dm_result;
typedef struct dm_comparison dm_comparison;

typedef enum { DM_XYXY, DM_XYWH, DM_CXCYWH } dm_box_format;
typedef enum { DM_PASS, DM_INCONCLUSIVE, DM_FAIL } dm_verdict;

/* `count` rows of `stride` numbers. The others are places in a row: -1 for no score, or class 0. */
typedef struct {
    const float* numbers;
    size_t count;
    dm_box_format format;
    int stride;
    int box;
    int score;
    int label;
} dm_rows;
/* NOLINTEND(modernize-use-using, readability-identifier-naming, performance-enum-size) */

/* Of this thread's last failure. */
const char* dm_last_error(void);

/* `names` has one for each class, or is NULL. Each list of settings holds names and values in turn
 * and ends in NULL, as {"iou", "0.35", "by", "size", NULL} does. It may itself be NULL. The options
 * are Python's keywords. One that takes a list or "FROM=TO" may come again. */
dm_evaluator* dm_evaluator_create(size_t classes, const char* const* names,
                                  const char* const* options);
void dm_evaluator_free(dm_evaluator* evaluator);

/* Adds a frame, and returns 0. Either side may be NULL for no objects. */
int dm_add(dm_evaluator* evaluator, const char* image, const dm_rows* truths,
           const dm_rows* detections, const char* const* conditions);

dm_result* dm_compute(const dm_evaluator* evaluator);
void dm_result_free(dm_result* result);

/* Reads "f1", "class/corvid/recall" or "size/small/ap". Returns 0, or 1 if it is undefined. */
int dm_figure(const dm_result* result, const char* key, double* value);

/* `format` is "text", "json", "csv" or "baseline". The text lasts until the next such call on that
 * result. */
const char* dm_result_write(dm_result* result, const char* format);

/* `settings` are group_by, resamples, seed and margin. */
dm_comparison* dm_compare(const dm_result* baseline, const dm_result* candidate,
                          const char* const* settings);
void dm_comparison_free(dm_comparison* comparison);

/* A dm_verdict. */
int dm_comparison_verdict(const dm_comparison* comparison);

/* `format` is "text", "json", "markdown" or "junit". */
const char* dm_comparison_write(dm_comparison* comparison, const char* format);

#ifdef __cplusplus
}
#endif

#endif
