/* Scores two detectors from raw buffers and compares them. It builds as C99, C++17 and CUDA. */
#include <detmetrics/detmetrics.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int holds) {
    if (holds) return;
    fprintf(stderr, "error: %s\n", dm_last_error());
    exit(2);
}

/* A stand-in for a detector, whose boxes lie `slip` pixels off. */
static dm_result* score(float slip) {
    const char* const names[] = {"corvid", "pigeon"};
    const char* const options[] = {"iou", "0.35", "by", "size", NULL};
    dm_evaluator* evaluator = dm_evaluator_create(2, names, options);
    require(evaluator != NULL);
    for (int frame = 0; frame < 40; ++frame) {
        const float labelled[] = {100, 100, 120, 120, 0, 300, 80, 324, 98, 1};
        const float found[] = {100 + slip, 100, 120 + slip, 120, 0.9F, 0,
                               300,        80,  324,        98,  0.8F, 1};
        const dm_rows truths = {labelled, 2, DM_XYXY, 5, 0, -1, 4};
        const dm_rows detections = {found, 2, DM_XYXY, 6, 0, 4, 5};
        char image[16];
        snprintf(image, sizeof image, "%d", frame);
        require(dm_add(evaluator, image, &truths, &detections, NULL) == 0);
    }
    dm_result* result = dm_compute(evaluator);
    require(result != NULL);
    dm_evaluator_free(evaluator);
    return result;
}

int main(void) {
    dm_result* before = score(1);
    dm_result* after = score(15);
    double recall = 0;
    require(dm_figure(after, "class/corvid/recall", &recall) == 0);
    dm_comparison* comparison = dm_compare(before, after, NULL);
    require(comparison != NULL);
    printf("corvid recall: %.2f\n%s", recall, dm_comparison_write(comparison, "text"));
    dm_comparison_free(comparison);
    dm_result_free(before);
    dm_result_free(after);
    return 0;
}
