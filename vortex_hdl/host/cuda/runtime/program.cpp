// The program's device code. Clang makes each object file register its unit, kernels and variables before
// main.
#include <cstring>

#include "runtime.h"

// The linker gathers the host's copies of the __managed__ variables here.
extern "C" __attribute__((weak)) char __start_vortex_managed[], __stop_vortex_managed[];

namespace vortex_cuda {
namespace {

// In compiler/cuda/units.py.
constexpr size_t UNIT_SIZE_OFFSET = 8;

struct Symbol {
    size_t unit;
    const char *name;
    // That of a variable.
    size_t size;
};

struct Program {
    std::vector<std::string_view> units;
    std::map<const void *, Symbol> kernel_symbols, variable_symbols;

    size_t loaded_units = 0;
    std::map<const void *, Kernel> kernels;
    // By their pointers, and those by their symbols.
    std::map<const char *, Allocation> variables;
    std::map<const void *, const char *> pointers;
};

Program &program() {
    static Program &the_program = *new Program;
    return the_program;
}

bool is_managed(const void *symbol) {
    return symbol >= __start_vortex_managed && symbol < __stop_vortex_managed;
}

// Links all units, and puts them on the device.
Program &loaded() {
    Program &all = program();
    Gpu &device = gpu();
    if (all.loaded_units == all.units.size()) return all;
    if (!all.variables.empty())
        throw client::Failure{"cudaErrorNotSupported",
                              "Device code cannot join a program whose variables are in use"};
    device.synchronise();
    Message request("cuda_load", device.window.upper_half());
    for (std::string_view unit : all.units) request.add(unit);
    device.server.call(request);
    all.kernels.clear();
    for (auto &[symbol, variable] : all.variable_symbols) {
        uint64_t address =
            device.server.call(Message("cuda_variable", variable.unit, variable.name)).number();
        if (!address) continue;
        bool managed = is_managed(symbol);
        char *pointer =
            managed ? static_cast<char *>(const_cast<void *>(symbol)) : device.window.pointer_to(address);
        all.variables[pointer] = {{pointer, variable.size, address, {}},
                                  managed ? cudaMemoryTypeManaged : cudaMemoryTypeDevice};
        all.pointers[symbol] = pointer;
        if (managed) device.server.read({{address, pointer, variable.size}});
    }
    all.loaded_units = all.units.size();
    return all;
}

// The host reads a managed variable with no call. This library is linked last, so all units have registered.
__attribute__((constructor)) void load_if_managed() {
    if (__start_vortex_managed + 0 != __stop_vortex_managed + 0) entry([] { loaded(); });
}

}  // namespace

const Kernel &find_kernel(const void *symbol) {
    auto registered = program().kernel_symbols.find(symbol);
    require(registered != program().kernel_symbols.end(), cudaErrorInvalidDeviceFunction);
    Program &all = loaded();
    if (!all.kernels.count(symbol)) {
        Message reply =
            gpu().server.call(Message("cuda_kernel", registered->second.unit, registered->second.name));
        Kernel &kernel = all.kernels[symbol] = {reply.text(), reply.number() != 0, {}};
        while (!reply.at_end()) kernel.parameter_sizes.push_back(reply.number());
    }
    return all.kernels[symbol];
}

const Allocation &find_variable(const void *symbol) {
    require(program().variable_symbols.count(symbol) && loaded().pointers.count(symbol),
            cudaErrorInvalidSymbol);
    return program().variables[program().pointers[symbol]];
}

std::map<const char *, Allocation> &loaded_variables() { return program().variables; }

void unload_program() {
    program().loaded_units = 0;
    program().variables.clear();
    program().pointers.clear();
}

}  // namespace vortex_cuda

extern "C" {

// A handle is the unit's number, from 1.
void *__cudaRegisterFatBinary(const void *wrapper) {
    struct Wrapper { int magic, version; const char *unit; };
    const char *unit = static_cast<const Wrapper *>(wrapper)->unit;
    uint64_t size;
    memcpy(&size, unit + UNIT_SIZE_OFFSET, sizeof size);
    program().units.emplace_back(unit, size);
    return reinterpret_cast<void *>(program().units.size());
}

void __cudaRegisterFatBinaryEnd(void *) {}
void __cudaUnregisterFatBinary(void *) {}

int __cudaRegisterFunction(void *handle, const void *symbol, const char *name) {
    program().kernel_symbols[symbol] = {reinterpret_cast<size_t>(handle) - 1, name, 0};
    return 0;
}

void __cudaRegisterVar(void *handle, const void *symbol, const char *name, const char *, int, size_t size) {
    program().variable_symbols[symbol] = {reinterpret_cast<size_t>(handle) - 1, name, size};
}

const void *__cudaSymbolOrNamed(const char *text, size_t size) {
    if (program().variable_symbols.count(text)) return text;
    std::string name(text, strnlen(text, size));
    for (auto &[symbol, variable] : program().variable_symbols) {
        if (variable.name == name) return symbol;
    }
    return text;
}

void __cudaRegisterTexture(void *handle, const void *symbol, const char *name) {
    __cudaRegisterVar(handle, symbol, name, name, 0, sizeof(textureReference));
}

}  // extern "C"
