// cocotb's main loop for Verilator, with a short cut for long runs.
//
// That loop looks for cocotb's callbacks several times at each clock edge, which takes longer than the design
// does. While samnet_bench holds its variable `unattended` at 1, this runs on to cocotb's next timer instead.
#include "Vtop.h"
#include "verilated_syms.h"
#include "verilated_vpi.h"

class HurryingTop : public Vtop {
public:
    explicit HurryingTop(const char* name) : Vtop{name} {
        const VerilatedScope* top = contextp()->scopeFind("samnet_bench");
        if (const VerilatedVar* flag = top ? top->varFind("unattended") : nullptr) {
            unattended = static_cast<const CData*>(flag->datap());
        }
    }

    void eval_step();

private:
    const CData* unattended = nullptr;
};

#define Vtop HurryingTop
#include "cocotb/share/lib/verilator/verilator.cpp"
#undef Vtop

void HurryingTop::eval_step() {
    // The loop must see the flag rise, or it would miss its fall too. It also writes the waves.
    const bool may_hurry = !VM_TRACE && unattended && *unattended;
    Vtop::eval_step();
    if (!may_hurry) return;
    const uint64_t timer = VerilatedVpi::cbNextDeadline();
    while (*unattended && !contextp()->gotFinish() && eventsPending() && nextTimeSlot() < timer) {
        main_time = nextTimeSlot();
        Vtop::eval_step();
    }
}
