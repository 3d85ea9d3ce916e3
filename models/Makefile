# Weaves each goal FOLDER/GOAL.asp into the model FOLDER/FOLDER.pml, and runs Spin on it.
# A goal named *.fails.asp shows a fault, so it is expected to fail.

WEAVE ?= weave
SPIN ?= spin
PAN_FLAGS ?= -DSAFETY

GOALS := $(basename $(wildcard */*.asp))

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(GOALS:%=build/%/verdict)

# Named here so that Make keeps them.
$(GOALS:%=build/%/verdict): build/%/verdict: build/%/pan build/%/woven.pml

# Spin writes pan.* into the current folder, so each goal has its own, and `make -j` is safe.
build/%/woven.pml: %.asp $$(*D)/$$(*D).pml
	@mkdir -p $(@D)
	$(WEAVE) $(*D)/$(*D).pml $< -o $@ --depfile $(@D)/woven.d

# Spin can print an error and still exit with 0.
build/%/pan: build/%/woven.pml
	cd $(@D) && $(SPIN) -a woven.pml > spin.log 2>&1; status=$$?; cat spin.log; \
	  test $$status = 0 && ! grep -qi 'error:' spin.log
	cd $(@D) && $(CC) -w $(PAN_FLAGS) -o pan pan.c

# pan exits with 0 on a violation too, and reports no errors for a search that was cut short.
build/%/verdict: build/%/pan
	@cd $(@D) && ./pan -w20 > pan.log; \
	if grep -Eq '^pan:1: (assertion violated|invalid end state)' pan.log; then verdict=fail; \
	elif grep -Eq 'too small|not completed' pan.log; then verdict=incomplete; \
	elif grep -q 'errors: 0$$' pan.log; then verdict=pass; \
	else verdict=error; fi; \
	expected=$(if $(filter %.fails,$*),fail,pass); \
	echo "$*: $$verdict (expected $$expected)"; \
	echo $$verdict > verdict; \
	test $$verdict = $$expected || { cat pan.log; exit 1; }

clean:
	rm -rf build

-include $(GOALS:%=build/%/woven.d)
