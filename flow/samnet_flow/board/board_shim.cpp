// Clocks a Verilated board, with a UART on its pins. simulated.py is the other side.
#include <cstdint>

#include "Vcore.h"

namespace {

struct Board {
  VerilatedContext context;
  Vcore pins{&context};
  uint64_t clocks_per_bit = 0;
  uint64_t heard_clocks = 0;  // since the start bit of the byte being heard, or 0
  uint32_t heard_bits = 0;
};

}  // namespace

extern "C" {

Board* board_open(uint64_t clocks_per_bit) {
  Board* board = new Board;
  board->clocks_per_bit = clocks_per_bit;
  return board;
}

void board_close(Board* board) { delete board; }

// Runs for `periods` times that a byte takes, sending `count` bytes first. Returns how many were heard,
// which is at most `periods` + 1. Adds the clocks in which the red LED was lit to `lit`.
uint64_t board_run(Board* board, const uint8_t* bytes, uint64_t count, uint64_t periods, uint64_t pressed,
                   uint8_t* heard, uint64_t* lit) {
  Vcore& pins = board->pins;
  const uint64_t bit_clocks = board->clocks_per_bit;
  uint64_t heard_count = 0;
  pins.button_ni = !pressed;
  for (uint64_t period = 0; period < periods; ++period) {
    const uint32_t bits = period < count ? 0x200 | bytes[period] << 1 : 0x3FF;
    for (uint64_t clock = 0; clock < 10 * bit_clocks; ++clock) {
      pins.rx_i = bits >> clock / bit_clocks & 1;
      pins.oscillator_i = 0;
      pins.eval();
      pins.oscillator_i = 1;
      pins.eval();
      *lit += !pins.red_no;
      if (!board->heard_clocks && pins.tx_o) continue;
      if (board->heard_clocks++ % bit_clocks != bit_clocks / 2) continue;
      board->heard_bits = board->heard_bits >> 1 | pins.tx_o << 9;
      if (board->heard_clocks > 9 * bit_clocks) {
        if (pins.tx_o) heard[heard_count++] = board->heard_bits >> 1;
        board->heard_clocks = 0;
      }
    }
  }
  return heard_count;
}
}
