/* One engine for every predictive model. A step is a few hidden rows, each with a list of target rows:
 *
 *     H <- the model's input rows, combined     S = H T'     loss, G = f(S)     H += G T,  T += G' H
 *
 * Threads share the weight tables without locks (Hogwild: Niu et al. 2011); these races are intended. */
#pragma once
#include <stdint.h>

enum wl_task { WL_WORD_TO_WINDOW = 1, WL_WINDOW_TO_WORD = 2, WL_DOCUMENT_TO_WORDS = 4 };
enum wl_status { WL_DONE, WL_STEP_READY, WL_STOPPED, WL_BAD_SPAN };

/* Everything that stays fixed during a run. The caller owns the arrays and has checked them. */
typedef struct {
    /* The text. Ids from `vocabulary` up are skipped. */
    const uint32_t *ids;
    const int64_t *offsets; /* (lines + 1) */
    int64_t lines;
    uint32_t vocabulary;
    const uint32_t *keep; /* (sampled + 1): word w stays if 31 random bits are below keep[min(w, sampled)] */
    uint32_t sampled;
    int32_t longest_span;

    /* The model. */
    int32_t tasks; /* a sum of wl_task */
    int32_t window, dynamic_window, preceding_only;
    int32_t document_in_window;    /* the line's document row joins the rows of each window */
    int32_t average;               /* divide the sum of the input rows by their number */
    int32_t divide_gradient;       /* divide their gradient too */
    int32_t slots;                 /* above 1, the input rows are concatenated, and row `vocabulary` fills gaps */
    const int64_t *subword_starts; /* (vocabulary + 1) into subword_rows, or NULL for one row a word */
    const uint32_t *subword_rows;
    int32_t most_subwords;

    /* The weights. Rows are `stride` floats apart (slots * stride in `outputs`), and zero beyond `dim`. */
    int32_t dim, stride;
    float *inputs, *documents, *outputs;
    uint64_t input_rows;
    const uint8_t *frozen_inputs; /* (input_rows) flags, or NULL */
    int32_t frozen_outputs;

    /* The objective. With `targets` at 0 the caller chooses the rows, between wl_next and wl_apply. */
    int32_t targets;
    const int64_t *own_starts; /* (vocabulary + 1) into own_rows, or NULL when a word's row is its id */
    const uint32_t *own_rows;  /* the top bit is set where the label is 0; 16 spare entries end it */
    int32_t most_own;
    const uint32_t *noise; /* alias table */
    uint32_t noise_size;
    int32_t negatives;
    void *loss; /* a wl_loss, or NULL for the logistic loss */
    const float *loss_state;

    /* The schedule. */
    int32_t step_rows;      /* hidden rows that are scored before any is updated */
    int32_t mix_spans;      /* a step may take them from several spans; otherwise no span affects another's steps */
    int32_t by_target;      /* each word of a window predicts the centre; a step is one window, with one list of cells */
    int32_t row_words;      /* the most words that one hidden row predicts */
    int32_t noise_sharing;  /* examples of one hidden row that share a set of negatives */
    int32_t noise_lifetime; /* hidden rows that a noise word serves before it is replaced */
    int32_t noise_pool;     /* noise words that are in use at a time, beyond one row's */
    int32_t private_rows;   /* leading output rows of which each thread trains a copy */
    int32_t merge_steps;    /* steps between merges of the first such row */
    float merge_share;      /* how much of a copy's change is merged */

    int32_t stop; /* any thread may set this */
} wl_plan;

/* A run of tokens to train on. Windows reach past its ends, but never past a line's. */
typedef struct {
    int64_t start, stop, line; /* `line` holds token `start` */
    uint64_t seed;
    float lr_start, lr_stop;
} wl_span;

/* The step in hand. Hidden row r owns entries starts[r]..starts[r+1] of each list. */
typedef struct {
    int32_t rows;
    float lr;
    uint64_t seed;
    float *hidden, *change; /* (rows, slots * stride): H, and what to add to it */
    int32_t *input_starts, *word_starts, *cell_starts;
    float **inputs;
    uint32_t *words;         /* one for each example */
    uint32_t *cell_ids;      /* one for each target row */
    float *positive, *total; /* the cells' weights; see logistic.h */
    double loss;             /* summed since wl_begin */
    int64_t examples;
} wl_step;

typedef struct wl_worker wl_worker; /* one thread's scratch */

wl_worker *wl_worker_new(const wl_plan *plan); /* NULL if memory runs out */
void wl_worker_free(wl_worker *worker);

/* Gives a worker its spans, which must stay alive until they are done. */
wl_step *wl_begin(wl_worker *worker, const wl_span *spans, int64_t count);
/* Trains on all of them: wl_next, wl_learn and wl_apply in a loop. */
int wl_run(wl_worker *worker);

int wl_next(wl_worker *worker);   /* plans a step and fills `hidden` */
void wl_learn(wl_worker *worker); /* scores, takes the loss, updates the targets and fills `change` */
void wl_apply(wl_worker *worker); /* adds `change` to the input rows */

/* For a caller that chooses the rows. `ids` is (examples, width), and `targets` has room for as many pointers. */
void wl_score(wl_worker *worker, const uint32_t *ids, int32_t width, float **targets, float *scores);
void wl_update(wl_worker *worker, const uint32_t *ids, int32_t width, float **targets, const float *descent);
