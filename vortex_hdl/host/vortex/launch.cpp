// Modules, their kernels, and the commands that launch them.
#include "queue.h"

using namespace vortex;

namespace {

struct Module : Object {
    static constexpr const char *DESCRIPTION = "a live module";

    Module(std::shared_ptr<Device> owner, std::string_view name, std::string_view contents)
        : Object(std::move(owner)),
          number(device->server.call(Message("load_module", name, contents)).number()) {}
    ~Module() override { device->server.post(Message("free_module", number)); }

    const uint64_t number;
};

struct Kernel : Object {
    static constexpr const char *DESCRIPTION = "a live kernel";

    Kernel(std::shared_ptr<Module> module, const char *name)
        : Object(module->device), module(module), name(name),
          address(device->server.call(Message("find_kernel", module->number, name)).number()) {}

    const std::shared_ptr<Module> module;
    const std::string name;
    const uint64_t address;
};

vx_module_h load(vx_device_h device, std::string_view name, std::string_view contents) {
    return static_cast<vx_module_h>(
        handles::add(std::make_shared<Module>(handles::get<Device>(device), name, contents)));
}

// What is wrong with a launch is said now, and not when its turn comes.
Work launching(const std::shared_ptr<Device> &device, const vx_launch_info_t &info) {
    require(info.kernel && info.ndim,
            "A launch needs a kernel and a grid; configuration registers cannot give them", "unsupported");
    require(info.ndim <= 3, "A grid has 1 to 3 dimensions, not " + std::to_string(info.ndim));
    auto kernel = handles::get<Kernel>(info.kernel, device);
    auto request = [&](const char *operation, std::string_view arguments) {
        Message message(operation, kernel->module->number, kernel->name, arguments, info.lmem_size);
        for (uint32_t axis = 0; axis < info.ndim; axis++) {
            require(info.cluster_dim[axis] <= 1, "This GPU has no clusters of blocks", "unsupported");
            message.add(info.grid_dim[axis]).add(info.block_dim[axis]);
        }
        return message;
    };
    device->server.call(request("check_launch", ""));
    Message launch =
        request("launch_kernel", info.args_size ? file_in_memory(info.args_host, info.args_size) : "");
    return [kernel, launch] { kernel->device->nanoseconds += kernel->device->server.call(launch).number(); };
}

Work setting(Device &device, uint32_t address, uint32_t value) {
    return [&target = device.configuration_register(address), value] { target = value; };
}

}  // namespace

vx_result_t vx_module_load_file(vx_device_h device, const char *path, vx_module_h *result) {
    return guarded(__func__, [&] {
        vx_module_h &handle = output(result);
        std::string contents = read_file(path);
        handle = load(device, path, contents);
    });
}

vx_result_t vx_module_load_bytes(vx_device_h device, const void *data, size_t size, vx_module_h *result) {
    return guarded(__func__, [&] {
        vx_module_h &handle = output(result);
        handle = load(device, "The module", file_in_memory(data, size));
    });
}

vx_result_t vx_module_retain(vx_module_h module) { return handles::count<Module>(__func__, module, +1); }
vx_result_t vx_module_release(vx_module_h module) { return handles::count<Module>(__func__, module, -1); }

vx_result_t vx_module_get_kernel(vx_module_h module, const char *name, vx_kernel_h *result) {
    return guarded(__func__, [&] {
        vx_kernel_h &handle = output(result);
        require(name, "The kernel's name is null");
        handle = static_cast<vx_kernel_h>(
            handles::add(std::make_shared<Kernel>(handles::get<Module>(module), name)));
    });
}

vx_result_t vx_kernel_retain(vx_kernel_h kernel) { return handles::count<Kernel>(__func__, kernel, +1); }
vx_result_t vx_kernel_release(vx_kernel_h kernel) { return handles::count<Kernel>(__func__, kernel, -1); }

vx_result_t vx_kernel_address(vx_kernel_h kernel, uint64_t *address) {
    return guarded(__func__, [&] { output(address) = handles::get<Kernel>(kernel)->address; });
}

vx_result_t vx_kernel_get_max_block_size(vx_kernel_h kernel, uint32_t *x, uint32_t *y, uint32_t *z) {
    return guarded(__func__, [&] {
        auto device = handles::get<Kernel>(kernel)->device;
        output(x) = device->capability(VX_CAPS_NUM_THREADS);
        output(y) = device->capability(VX_CAPS_NUM_WARPS);
        output(z) = 1;
    });
}

vx_result_t vx_enqueue_launch(vx_queue_h queue, const vx_launch_info_t *info, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event,
                   [&](auto &device) { return Command{launching(device, checked(info))}; });
}

vx_result_t vx_enqueue_dcr_write(vx_queue_h queue, uint32_t address, uint32_t value, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event,
                   [&](auto &device) { return Command{setting(*device, address, value)}; });
}

vx_result_t vx_enqueue_dcr_read(vx_queue_h queue, uint32_t address, uint32_t *value, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        return Command{[&target = output(value), &source = device->configuration_register(address)] {
            target = source;
        }};
    });
}

vx_result_t vx_enqueue_commands(vx_queue_h queue, const vx_command_t *commands, uint32_t count, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        require(commands || !count, "The list of commands is null");
        std::vector<Work> steps;
        for (const vx_command_t *each = commands; each != commands + count; each++) {
            bool launches = each->type == VX_COMMAND_LAUNCH;
            require(launches || each->type == VX_COMMAND_DCR_WRITE, "A command's type is unknown");
            steps.push_back(launches ? launching(device, checked(each->data.launch))
                                     : setting(*device, each->data.dcr.addr, each->data.dcr.value));
        }
        return Command{[steps] {
            for (const Work &step : steps) step();
        }};
    });
}

vx_result_t vx_enqueue_draw(vx_queue_h queue, const vx_command_t *, uint32_t, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [](auto &) -> Command {
        throw client::Failure{"unsupported", "This GPU has no graphics unit"};
    });
}
