#include "sampler.h"

#include <set>

namespace opencl {
namespace {

std::shared_ptr<Sampler> new_sampler(cl_context context, const cl_sampler_properties *properties) {
    auto sampler = Sampler::create();
    sampler->context = Context::find(context);
    std::set<cl_sampler_properties> seen;
    for (const cl_sampler_properties *each = properties; each && *each; each += 2) {
        require(seen.insert(*each).second, CL_INVALID_VALUE);
        auto within = [value = each[1]](cl_uint first, cl_uint last) {
            require(first <= value && value <= last, CL_INVALID_VALUE);
            return value;
        };
        switch (*each) {
        case CL_SAMPLER_NORMALIZED_COORDS: sampler->normalized = within(CL_FALSE, CL_TRUE); break;
        case CL_SAMPLER_ADDRESSING_MODE:
            sampler->addressing = within(CL_ADDRESS_NONE, CL_ADDRESS_MIRRORED_REPEAT);
            break;
        case CL_SAMPLER_FILTER_MODE: sampler->filter = within(CL_FILTER_NEAREST, CL_FILTER_LINEAR); break;
        default: throw Error{CL_INVALID_VALUE};
        }
    }
    if (properties) sampler->properties.assign(properties, properties + 2 * seen.size() + 1);
    return sampler;
}

cl_sampler create_sampler_with_properties(cl_context context, const cl_sampler_properties *properties) {
    return new_sampler(context, properties)->hand_out();
}

cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter) {
    const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                                normalized,
                                                CL_SAMPLER_ADDRESSING_MODE,
                                                addressing,
                                                CL_SAMPLER_FILTER_MODE,
                                                filter,
                                                0};
    auto sampler = new_sampler(context, properties);
    sampler->properties.clear();
    return sampler->hand_out();
}

void get_sampler_info(cl_sampler handle, cl_sampler_info name, Answer answer) {
    auto sampler = Sampler::find(handle);
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return answer.value<cl_uint>(sampler->references());
    case CL_SAMPLER_CONTEXT: return answer.value<cl_context>(sampler->context->handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return answer.value<cl_bool>(sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return answer.value<cl_addressing_mode>(sampler->addressing);
    case CL_SAMPLER_FILTER_MODE: return answer.value<cl_filter_mode>(sampler->filter);
    case CL_SAMPLER_PROPERTIES: return answer.list(sampler->properties);
    default: throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_sampler_entries(cl_icd_dispatch &table) {
    table.clCreateSampler = entry<create_sampler>;
    table.clCreateSamplerWithProperties = entry<create_sampler_with_properties>;
    table.clRetainSampler = entry<Sampler::retain>;
    table.clReleaseSampler = entry<Sampler::release>;
    table.clGetSamplerInfo = query<get_sampler_info>;
}

}  // namespace opencl
