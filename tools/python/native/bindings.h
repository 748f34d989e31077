#pragma once

#include "held_model.h"
#include "interpreter.h"

// The parts of the module, one to a file. graphmatch/_native.pyi lists what they define.
namespace gm::python {

using ModelClass = nb::class_<HeldModel>;

void bindTensors(nb::module_& module);
void bindTypes(nb::module_& module);
void bindLoading(nb::module_& module);
void bindReading(ModelClass& model);
void bindEditing(ModelClass& model);
void bindCommands(ModelClass& model);
void bindGenerators(ModelClass& model);

}  // namespace gm::python
