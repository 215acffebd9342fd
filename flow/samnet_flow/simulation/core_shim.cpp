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

  bool await(const uint8_t& signal, const uint8_t& other = 0) {
    for (uint64_t waited = 0; !signal && !other; ++waited) {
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

// Offers the beats, with tlast in bit 16, and meanwhile takes results, which *taken counts. Then it waits until
// there are `least`. So one packet may take several calls.
int core_exchange(Core* core, const uint32_t* beats, uint64_t count, uint16_t* results, uint64_t* taken,
                  uint64_t least, uint64_t most, uint64_t result_beats) {
  Vcore& pins = core->pins;
  const uint32_t* const end = beats + count;
  int status = kDone;
  while (status == kDone && (beats != end || *taken < least)) {
    const bool offers = beats != end;
    pins.s_axis_tvalid = offers;
    if (offers) {
      pins.s_axis_tdata = *beats;
      pins.s_axis_tlast = *beats >> 16;
    }
    if (!core->await(pins.m_axis_tvalid, offers ? pins.s_axis_tready : pins.m_axis_tvalid)) {
      status = kHung;
      break;
    }
    beats += offers && pins.s_axis_tready;
    if (pins.m_axis_tvalid) {
      const bool last = (*taken + 1) % result_beats == 0;
      if (*taken == most || pins.m_axis_tdata == UINT16_MAX || pins.m_axis_tlast != last) status = kRefused;
      else results[(*taken)++] = pins.m_axis_tdata;
    }
    core->tick();
  }
  pins.s_axis_tvalid = 0;
  return status;
}
}
