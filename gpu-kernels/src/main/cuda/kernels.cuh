// Every kernel, under the name by which Java's Kernel enum launches it.
#pragma once

#include "arrays.cuh"
#include "bins.cuh"
#include "bitonic.cuh"
#include "bucket_sort.cuh"
#include "buckets.cuh"
#include "decode.cuh"
#include "dictionary.cuh"
#include "encode.cuh"
#include "fields.cuh"
#include "groups.cuh"
#include "inspect.cuh"
#include "merge.cuh"
#include "network.cuh"
#include "plain.cuh"
#include "radix.cuh"
#include "rows.cuh"
#include "segments.cuh"
#include "select.cuh"
#include "shortlist.cuh"
#include "split.cuh"
#include "splitters.cuh"
#include "stored.cuh"
#include "ties.cuh"

SORTIE_KERNEL(count_digits, CountDigits)
SORTIE_KERNEL(radix_4_0, RadixPass<u32, NoValue, kOfIntegers>)
SORTIE_KERNEL(radix_4_4, RadixPass<u32, u32, kOfIntegers>)
SORTIE_KERNEL(radix_4_8, RadixPass<u32, u64, kOfIntegers>)
SORTIE_KERNEL(radix_8_0, RadixPass<u64, NoValue, kOfIntegers>)
SORTIE_KERNEL(radix_8_4, RadixPass<u64, u32, kOfIntegers>)
SORTIE_KERNEL(radix_8_8, RadixPass<u64, u64, kOfIntegers>)
SORTIE_KERNEL(radix_float_4_0, RadixPass<u32, NoValue, kOfFloats>)
SORTIE_KERNEL(radix_float_4_4, RadixPass<u32, u32, kOfFloats>)
SORTIE_KERNEL(radix_float_4_8, RadixPass<u32, u64, kOfFloats>)
SORTIE_KERNEL(radix_float_8_0, RadixPass<u64, NoValue, kOfFloats>)
SORTIE_KERNEL(radix_float_8_4, RadixPass<u64, u32, kOfFloats>)
SORTIE_KERNEL(radix_float_8_8, RadixPass<u64, u64, kOfFloats>)
SORTIE_KERNEL(radix_listed_8_0, RadixPass<u64, NoValue, kListed>)
SORTIE_KERNEL(radix_listed_8_4, RadixPass<u64, u32, kListed>)
SORTIE_KERNEL(radix_listed_8_8, RadixPass<u64, u64, kListed>)

SORTIE_KERNEL(sample_segments, SampleSegments)
SORTIE_KERNEL(choose_splitters, ChooseSplitters)
SORTIE_KERNEL(classify_rows, ClassifyRows)
SORTIE_KERNEL(place_parts, PlaceParts)
SORTIE_KERNEL(find_buckets, FindBuckets)
SORTIE_KERNEL(list_oversized, ListOversized)
SORTIE_KERNEL(sort_buckets_4, SortBuckets<u32>)
SORTIE_KERNEL(sort_buckets_8, SortBuckets<u64>)
SORTIE_KERNEL(merge_chunks, MergeChunks)

SORTIE_KERNEL(count_segments, CountSegments)
SORTIE_KERNEL(group_segments, GroupSegments)
SORTIE_KERNEL(plan_tiles, PlanTiles)
SORTIE_KERNEL(sort_short_4, SortShort<u32>)
SORTIE_KERNEL(sort_short_8, SortShort<u64>)
SORTIE_KERNEL(network_2, SortByNetwork<2>)
SORTIE_KERNEL(network_4, SortByNetwork<4>)
SORTIE_KERNEL(network_8, SortByNetwork<8>)
SORTIE_KERNEL(network_16, SortByNetwork<16>)
SORTIE_KERNEL(network_32, SortByNetwork<32>)
SORTIE_KERNEL(network_64, SortByNetwork<64>)

SORTIE_KERNEL(split_runs, SplitRuns)
SORTIE_KERNEL(merge_4_4, MergeTiles<u32, u32>)
SORTIE_KERNEL(merge_4_8, MergeTiles<u32, u64>)
SORTIE_KERNEL(merge_8_4, MergeTiles<u64, u32>)
SORTIE_KERNEL(merge_8_8, MergeTiles<u64, u64>)

SORTIE_KERNEL(count_buckets, CountBuckets)
SORTIE_KERNEL(mark_range, MarkRange)
SORTIE_KERNEL(list_marked, ListMarked)
SORTIE_KERNEL(pick_threshold, PickThreshold)
SORTIE_KERNEL(pass_threshold, PassThreshold)
SORTIE_KERNEL(rank_candidates, RankCandidates)
SORTIE_KERNEL(find_descent, FindDescent)
SORTIE_KERNEL(survey_sample, SurveySample)

SORTIE_KERNEL(survey_fields, SurveyFields)
SORTIE_KERNEL(encode_words, EncodeWords)
SORTIE_KERNEL(find_partitions, FindPartitions<1>)
SORTIE_KERNEL(find_partitions_long, FindPartitions<kWarp>)
SORTIE_KERNEL(find_ties, FindTies)
SORTIE_KERNEL(code_ties, CodeTies<1>)
SORTIE_KERNEL(code_ties_long, CodeTies<kWarp>)

SORTIE_KERNEL(measure_rows, MeasureRows)
SORTIE_KERNEL(sum_row_sizes, SumRowSizes)
SORTIE_KERNEL(find_row_ends, FindRowEnds)
SORTIE_KERNEL(mark_group_starts, MarkGroupStarts)
SORTIE_KERNEL(mark_first_ranks, MarkFirstRanks)
SORTIE_KERNEL(list_first_ranks, ListFirstRanks)
SORTIE_KERNEL(cut_pieces, CutPieces)
SORTIE_KERNEL(build_rows, BuildRows)
SORTIE_KERNEL(cut_blocks, CutBlocks)
SORTIE_KERNEL(plan_columns, PlanColumns)
SORTIE_KERNEL(place_blocks, PlaceBlocks)
SORTIE_KERNEL(encode_columns, EncodeColumns)
SORTIE_KERNEL(decode_columns, DecodeColumns)

SORTIE_KERNEL(cut_pages, CutPages)
SORTIE_KERNEL(split_rows, SplitRows)
SORTIE_KERNEL(write_plain, WritePlain)
SORTIE_KERNEL(enter_known, EnterKnown)
SORTIE_KERNEL(enter_values, EnterValues)
SORTIE_KERNEL(count_entries, CountEntries)
SORTIE_KERNEL(number_entries, NumberEntries)
SORTIE_KERNEL(pack_ids, PackIds)
SORTIE_KERNEL(compress_pages, CompressPages)
SORTIE_KERNEL(gather_pages, GatherPages)

SORTIE_KERNEL(count_up, CountUp)
SORTIE_KERNEL(widen, Widen)
SORTIE_KERNEL(gather_rows, GatherRows)
SORTIE_KERNEL(copy_strided, CopyStrided)
SORTIE_KERNEL(find_finite_range, FindFiniteRange)
SORTIE_KERNEL(assign_bins, AssignBins)
SORTIE_KERNEL(find_ends, FindEnds)
