DATA ?= poly

BIN := .venv/bin

# What users type reaches the command as typed: neither make nor the shell expands it.
unexport DATA RULE EPOCHS SEED SIM VARIANT RTL MODEL WAVES
quote = '$(subst ','\'',$(1))'
option = $(if $(value $(2)),$(1)=$(call quote,$(value $(2))))
# RTL is one file, whose name may have spaces, or several files.
rtl_is_one_file = $(shell test -e $(call quote,$(value RTL)) && echo yes)
rtl = $(if $(rtl_is_one_file),$(call option,--rtl,RTL),$(foreach file,$(value RTL),--rtl=$(call quote,$(file))))
waves = $(if $(filter-out 0 no false off,$(value WAVES)),--waves)
model = $(call option,--model,MODEL)
core_options = $(call option,--variant,VARIANT) $(rtl) $(model)
sim_options = $(call option,--rule,RULE) $(call option,--epochs,EPOCHS) $(call option,--seed,SEED) \
	$(call option,--simulator,SIM) $(core_options) $(waves)
# Inside the checkout, pyenv's python3 refuses to start unless it has the version in .python-version.
bootstrap = $(if $(PYTHON),$(PYTHON) flow/bootstrap.py --chosen,$(if $(shell python3 -V 2>/dev/null),,cd / &&) \
	python3 $(call quote,$(CURDIR)/flow/bootstrap.py))

.PHONY: help sim test lint waves regress formal mutate synth paper bench venv tools clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-7s %s\n", $$1, $$2 }' Makefile
	@echo
	@echo "  make sim [DATA=poly] [RULE=dither|paper] [EPOCHS=] [SEED=] [SIM=verilator|icarus] [VARIANT=] [RTL=] [MODEL=] [WAVES=1]"

sim: venv ## Train the RTL, checked bit for bit against the model; results go to build/sim
	@$(BIN)/samnet sim $(sim_options) --quick --out build/sim --overwrite -- $(call quote,$(or $(value DATA),poly))

test: tools ## Run every test, on all cores
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal $(core_options)

lint: venv ## Check the Python and the RTL
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/samnet lint $(rtl)

waves: venv ## Open the last run's waveforms
	@$(BIN)/samnet waves build/sim $(model)

regress: tools ## Run 100 seeds of each random test, with coverage; results go to build/regress
	@$(BIN)/samnet regress $(core_options) --out build/regress

formal: venv ## Prove the code, the arithmetic and the handshakes
	@$(BIN)/samnet formal $(rtl) --out build/formal

mutate: tools ## Measure how many planted faults the tests catch
	@$(BIN)/samnet mutate --out build/mutate

synth: venv ## Synthesize, place and route; results go to build/synth
	@$(BIN)/samnet synth $(core_options) --out build/synth

paper: venv ## Regenerate the paper's results in build/paper
	@$(BIN)/samnet paper --out build/paper

bench: tools ## Measure speed
	$(BIN)/python -m benchmarks

venv: ## Install the Python packages and the samnet command into .venv
	@$(bootstrap)

tools: venv ## Find or fetch Icarus and Verilator
	@$(BIN)/python -m samnet_flow.tools icarus verilator

clean: ## Delete build/ and the checkers' caches; keep .venv and the tools
	rm -rf build .hypothesis .mypy_cache .pytest_cache .ruff_cache
