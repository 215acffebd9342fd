/* One day in the field: restore what was learned before, predict some rows, learn them, and save the weights.
 * It needs no C library, no multiplier and no floating point. soc.sv gives the addresses. */
#include "rows.h"
#include "samnet_network.h"

#define FLASH ((uint8_t *)0x10000000)
#define CONSOLE (*(volatile uint32_t *)0x30000000)
#define STOP (*(volatile uint32_t *)0x30000004)

#define REQUIRE(success) ((success) ? (void)0 : (void)(STOP = __LINE__))

static void print(const char *name, uint32_t number) {
  while (*name) CONSOLE = (uint8_t)*name++;
  CONSOLE = ' ';
  for (int shift = 28; shift >= 0; shift -= 4) CONSOLE = (uint8_t) "0123456789abcdef"[number >> shift & 15];
  CONSOLE = '\n';
}

/* The clocks since the last call. */
static uint32_t lap(void) {
  static uint32_t before;
  uint32_t now, clocks;
  __asm__ volatile(".insn i 0x73, 2, %0, x0, -1024" : "=r"(now)::"memory"); /* rdcycle */
  clocks = now - before;
  before = now;
  return clocks;
}

/* PicoRV32's waitirq instruction. */
static void sleep_until_interrupt(void) { __asm__ volatile(".insn r 0x0b, 4, 4, x0, x0, x0" ::: "memory"); }

/* samnet_train_int does all this in one call. Taken apart, it can sleep while the core works, and be timed. */
static void learn_rows(void) {
  uint16_t packet[SAMNET_INPUTS + SAMNET_OUTPUTS], result[SAMNET_OUTPUTS];
  uint32_t coding = 0, bus = 0, core = 0;
  REQUIRE(samnet_set_stage(0) == 0 && samnet_set_interrupt(1) == 0);
  lap();
  for (int row = 0; row < ROWS; row++) {
    samnet_input_codes_int(readings[row], packet);
    REQUIRE(samnet_target_codes_int(&targets[row], packet + SAMNET_INPUTS) == 0);
    coding += lap();
    REQUIRE(samnet_send(packet, SAMNET_INPUTS + SAMNET_OUTPUTS) == 0);
    bus += lap();
    sleep_until_interrupt();
    core += lap();
    REQUIRE(samnet_receive(result) == 0);
    bus += lap();
  }
  print("coding", coding);
  print("bus", bus);
  print("core", core);
}

/* The processor sets its own stack pointer, and the RAM's image already holds zeros for the variables. */
__attribute__((section(".text.start"), noreturn)) void _start(void) {
  samnet_answer_int_t answer;
  int learned;

  REQUIRE(samnet_check() == 0);
  /* Erased flash is refused, and the core keeps its exported weights. */
  print("restored", samnet_restore(FLASH, SAMNET_BLOCK_BYTES) == 0);

  for (int row = 0; row < ROWS; row++) {
    REQUIRE(samnet_predict_int(readings[row], &answer) == 0);
    print("label", (uint32_t)answer.label);
  }
  learn_rows();

  REQUIRE(samnet_has_learned(&learned) == 0 && learned);
  REQUIRE(samnet_save(FLASH) == 0);
  REQUIRE(samnet_has_learned(&learned) == 0 && !learned);
  for (;;) STOP = 0;
}
