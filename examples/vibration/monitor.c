/* Watches a pump through an exported core, and teaches it from one window of each run, as if a mechanic had
 * named the pump's state. It reads a log of logs.py from standard input, in place of the accelerometer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "samnet_network.h"

#define WINDOWS_A_RUN 8
#define RUNS_A_REPORT 8
#define REHEARSALS 5

typedef double window_t[SAMNET_WINDOW][SAMNET_COLUMNS];

static void require(int status, const char *what) {
  if (status) {
    fprintf(stderr, "%s failed\n", what);
    exit(EXIT_FAILURE);
  }
}

/* Returns the pump's true state, or -1 at the log's end. */
static int read_window(window_t window) {
  char state[32] = "";
  for (int row = 0; row < SAMNET_WINDOW; row++) {
    double *axes = window[row];
    if (scanf("%*d,%*f,%lf,%lf,%lf,%31s", &axes[0], &axes[1], &axes[2], state) != 4) return -1;
  }
  for (int label = 0; label < SAMNET_OUTPUTS; label++) {
    if (!strcmp(state, samnet_output_names[label])) return label;
  }
  return -1;
}

int main(void) {
  static window_t window, lessons[SAMNET_OUTPUTS];
  int has_lesson[SAMNET_OUTPUTS] = {0}, right = 0, state;
  samnet_answer_t answer;

  require(samnet_check(), "finding the core");
  require(samnet_set_stage(1), "setting the rate");
  require(scanf("%*s"), "reading the header");
  for (int seen = 1; (state = read_window(window)) >= 0; seen++) {
    require(samnet_predict_recording(window[0], SAMNET_WINDOW, &answer), "predicting");
    right += answer.label == state;
    if (seen % WINDOWS_A_RUN) continue;

    /* Taught one state alone, the core would answer that to everything. So it rehearses the latest of each. */
    memcpy(lessons[state], window, sizeof window);
    has_lesson[state] = 1;
    for (int turn = 0; turn < REHEARSALS * SAMNET_OUTPUTS; turn++) {
      answer.label = turn % SAMNET_OUTPUTS;
      if (has_lesson[answer.label]) {
        require(samnet_train_recording(lessons[answer.label][0], SAMNET_WINDOW, &answer), "training");
      }
    }
    if (seen % (RUNS_A_REPORT * WINDOWS_A_RUN) == 0) {
      printf("up to run %d: %d of %d windows right\n", seen / WINDOWS_A_RUN, right, RUNS_A_REPORT * WINDOWS_A_RUN);
      right = 0;
    }
  }
  return EXIT_SUCCESS;
}
