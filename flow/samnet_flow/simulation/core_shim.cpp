// Clocks a Verilated core through whole transfers, so that Python is not woken at every edge.
// Each function returns a Status; compiled_core.py is the other side.
#include <cstdint>

#include "Vcore.h"

namespace {

enum Status : int { kDone, kRefused, kHung };

struct Core {
  VerilatedContext context;
  Vcore pins{&context};
  uint64_t patience = 0;  // clocks to wait for one handshake
  uint64_t clocks = 0;

  // The core's outputs depend on its registers alone, so they are valid straight after the edge.
  void tick() {
    pins.clk_i = 0;
    pins.eval_step();
    pins.clk_i = 1;
    pins.eval_step();
    ++clocks;
  }

  bool await(const uint8_t& signal) {
    for (uint64_t waited = 0; !signal; ++waited) {
      if (waited == patience) return false;
      tick();
    }
    return true;
  }

  bool offer(uint8_t& valid, const uint8_t& ready) {
    valid = 1;
    if (!await(ready)) return false;
    tick();
    valid = 0;
    return true;
  }
};

}  // namespace

extern "C" {

Core* core_open(uint64_t patience) {
  Core* core = new Core;
  core->patience = patience;
  core->pins.s_axil_wstrb = 0xF;
  core->pins.s_axil_bready = core->pins.s_axil_rready = core->pins.m_axis_tready = 1;
  core->tick();
  core->pins.rst_ni = 1;
  return core;
}

void core_close(Core* core) { delete core; }

uint64_t core_clocks(const Core* core) { return core->clocks; }

int core_write(Core* core, uint64_t address, const uint32_t* words, uint64_t count) {
  Vcore& pins = core->pins;
  for (uint64_t i = 0; i < count; ++i) {
    pins.s_axil_awaddr = address + 4 * i;
    pins.s_axil_wdata = words[i];
    pins.s_axil_wvalid = 1;
    if (!core->offer(pins.s_axil_awvalid, pins.s_axil_awready)) return kHung;
    pins.s_axil_wvalid = 0;
    if (!core->await(pins.s_axil_bvalid)) return kHung;
    const bool refused = pins.s_axil_bresp;
    core->tick();
    if (refused) return kRefused;
  }
  return kDone;
}

int core_read(Core* core, uint64_t address, uint32_t* words, uint64_t count) {
  Vcore& pins = core->pins;
  for (uint64_t i = 0; i < count; ++i) {
    pins.s_axil_araddr = address + 4 * i;
    if (!core->offer(pins.s_axil_arvalid, pins.s_axil_arready) || !core->await(pins.s_axil_rvalid)) {
      return kHung;
    }
    words[i] = pins.s_axil_rdata;
    const bool refused = pins.s_axil_rresp;
    core->tick();
    if (refused) return kRefused;
  }
  return kDone;
}

int core_exchange(Core* core, const uint16_t* beats, uint64_t packets, uint64_t packet_beats,
                  uint16_t* results, uint64_t result_beats) {
  Vcore& pins = core->pins;
  for (uint64_t packet = 0; packet < packets; ++packet) {
    for (uint64_t i = 1; i <= packet_beats; ++i) {
      pins.s_axis_tdata = *beats++;
      pins.s_axis_tlast = i == packet_beats;
      if (!core->offer(pins.s_axis_tvalid, pins.s_axis_tready)) return kHung;
    }
    for (uint64_t i = 1; i <= result_beats; ++i) {
      if (!core->await(pins.m_axis_tvalid)) return kHung;
      const bool refused = pins.m_axis_tdata == UINT16_MAX || pins.m_axis_tlast != (i == result_beats);
      *results++ = pins.m_axis_tdata;
      core->tick();
      if (refused) return kRefused;
    }
  }
  return kDone;
}
}
