/* snappy.h: decompresses Snappy, Spark's default codec, on which a scan spends most of its time. */
#pragma once
#include "base/bits.h"
#include "base/reader.h"

/* The output buffer needs this much room after the data. */
enum { CE_SNAPPY_SPARE_BYTES = 1280 };

/* Data that did not compress is stored as one literal. Returns that, or NULL if the stream is anything else. */
const uint8_t *ce_snappy_verbatim(ce_reader input, size_t raw_bytes);

/* `input` is followed by slack. False unless it is well formed and holds exactly `raw_bytes`. */
bool ce_snappy_decompress(ce_reader input, uint8_t *raw, size_t raw_bytes);
