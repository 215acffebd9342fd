// cocotb's main loop for Verilator, with a short cut for long runs.
//
// At each clock edge that loop looks for cocotb's callbacks, and Verilator schedules the next edge. Both take
// longer than the core does. While samnet_bench is unattended, this drives its clock up to cocotb's next timer.
#include "Vtop.h"
#include "verilated_syms.h"
#include "verilated_vpi.h"

class HurryingTop : public Vtop {
public:
    explicit HurryingTop(const char* name) : Vtop{name} {}
    void eval_step();

private:
    template <typename Data>
    Data* find(const char* name) {
        const VerilatedScope* bench = contextp()->scopeFind("samnet_bench");
        return bench ? static_cast<Data*>(bench->varFind(name)->datap()) : nullptr;
    }

    const CData* const unattended = find<CData>("unattended");
    CData* const hurried = find<CData>("hurried");
    CData* const core_clk = find<CData>("core_clk");
};

#define Vtop HurryingTop
#include "cocotb/share/lib/verilator/verilator.cpp"
#undef Vtop

void HurryingTop::eval_step() {
    // The loop must see the flag rise, or it would miss its fall too. It also writes the waves.
    const bool may_hurry = !VM_TRACE && unattended && *unattended;
    Vtop::eval_step();
    if (!may_hurry) return;

    constexpr uint64_t half_period = 5000;  // in ps
    const uint64_t timer = VerilatedVpi::cbNextDeadline();
    *hurried = 1;  // the bench's own clock stops after its next edge
    while (*unattended && !contextp()->gotFinish()) {
        const bool scheduled = eventsPending();
        const uint64_t next = scheduled ? nextTimeSlot() : main_time + half_period;
        if (next >= timer) break;
        main_time = next;
        if (!scheduled) *core_clk = !*core_clk;
        Vtop::eval_step();
    }
    *hurried = 0;
    Vtop::eval_step();
}
