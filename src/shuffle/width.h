// The size of a mask. The planner is built twice from the same sources: for registers of up to 32 bytes, and, with
// WIDE_PLANNER, for those of 64. So shuffles that fit the first pay nothing for the second.
#pragma once

#include <stdint.h>

#define NARROW_SHUFFLE 32U
#define WIDE_SHUFFLE 64U

#ifndef WIDE_PLANNER

enum { MASK_BYTES = NARROW_SHUFFLE, MAX_SOURCES = 4 };
typedef uint32_t Places; // a set of byte positions in a register

#else

// Labels have room for only two sources of this size, which is also what such machines look up in at once.
enum { MASK_BYTES = WIDE_SHUFFLE, MAX_SOURCES = 2 };
typedef uint64_t Places;

// The second build's external names. The linker objects to one that is left out.
#define begin_pieces wide_begin_pieces
#define byte_origins wide_byte_origins
#define bytes_read wide_bytes_read
#define cross_blocks wide_cross_blocks
#define cross_word_halves wide_cross_word_halves
#define end_with_any_move wide_end_with_any_move
#define end_with_blend wide_end_with_blend
#define end_with_join wide_end_with_join
#define end_with_pack wide_end_with_pack
#define end_with_separating_move wide_end_with_separating_move
#define find_reach wide_find_reach
#define gather_then_permute wide_gather_then_permute
#define gather_words wide_gather_words
#define goal_init wide_goal_init
#define goal_period wide_goal_period
#define goal_unit wide_goal_unit
#define has_two_bytes_in_a_word wide_has_two_bytes_in_a_word
#define identity_mask wide_identity_mask
#define list_options wide_list_options
#define lower_upper_blocks wide_lower_upper_blocks
#define match_one_move wide_match_one_move
#define move_mask_bits wide_move_mask_bits
#define move_operand_count wide_move_operand_count
#define move_parameters wide_move_parameters
#define move_pattern wide_move_pattern
#define move_required_zeros wide_move_required_zeros
#define move_selector wide_move_selector
#define move_table_indices wide_move_table_indices
#define move_then_pick wide_move_then_pick
#define moves_bytes wide_moves_bytes
#define plan_shuffle wide_plan_shuffle
#define renames_bytes wide_renames_bytes
#define repertoire_of wide_repertoire_of
#define replay_plan wide_replay_plan
#define route_gathering wide_route_gathering
#define route_piece wide_route_piece
#define search_for_recipe wide_search_for_recipe
#define select_shuffle wide_select_shuffle
#define select_shuffle_chain wide_select_shuffle_chain
#define shuffle_cost wide_shuffle_cost
#define spell wide_spell
#define spell_as wide_spell_as
#define spell_constant wide_spell_constant
#define trace_to_operands wide_trace_to_operands
#define try_move wide_try_move
#define try_preparing wide_try_preparing
#define try_recipes wide_try_recipes
#define try_route wide_try_route
#define widen_bytes wide_widen_bytes
#define write_shuffle_c wide_write_shuffle_c
#define write_shuffle_diagram wide_write_shuffle_diagram
#define x86_move_rows wide_x86_move_rows
#define x86_move_spelling wide_x86_move_spelling

#endif
