// Draws with Vulkan on a CPU, runs a compute shader over the pixels, and writes them to FOLDER/vulkan.
// FOLDER holds the shaders' SPIR-V. Then it prints the libraries of LLVM's name that are loaded.
#include "../libraries.h"

#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

enum { SIZE = 128, BYTES = SIZE * SIZE * 4, TRIANGLES = 12, FORMAT = VK_FORMAT_R8G8B8A8_UNORM };

static void require(bool holds, const char *what) {
    if (holds) return;
    (void)fprintf(stderr, "vulkan: %s failed\n", what);
    exit(EXIT_FAILURE);
}

#define MUST(call) require((call) == VK_SUCCESS, #call)
#define INFO(Type, TYPE, ...) (&(Vk##Type##CreateInfo){.sType = VK_STRUCTURE_TYPE_##TYPE##_CREATE_INFO, __VA_ARGS__})
#define STATE(Type, TYPE, ...) INFO(Pipeline##Type##State, PIPELINE_##TYPE##_STATE, __VA_ARGS__)

static VkDevice device;
static const VkRect2D area = {{0, 0}, {SIZE, SIZE}};

static void open_device(void) {
    VkInstance instance;
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    MUST(vkCreateInstance(INFO(Instance, INSTANCE, .pApplicationInfo = &application), NULL, &instance));
    VkPhysicalDevice found[8], cpu = NULL;
    uint32_t count = sizeof found / sizeof(VkPhysicalDevice);
    MUST(vkEnumeratePhysicalDevices(instance, &count, found));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(found[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) cpu = found[i];
    }
    require(cpu, "finding lavapipe");
    const VkDeviceQueueCreateInfo *queue =
        INFO(DeviceQueue, DEVICE_QUEUE, .queueCount = 1, .pQueuePriorities = &(float){1});
    MUST(vkCreateDevice(cpu, INFO(Device, DEVICE, .queueCreateInfoCount = 1, .pQueueCreateInfos = queue), NULL,
                        &device));
}

// lavapipe has one type of memory.
static VkDeviceMemory allocate(VkDeviceSize size) {
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(device, &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, size, 0}, NULL,
                          &memory));
    return memory;
}

static VkPipelineShaderStageCreateInfo load_stage(const char *path, VkShaderStageFlagBits stage) {
    static uint32_t words[1 << 14];
    FILE *file = fopen(path, "rb");
    require(file, path);
    const size_t size = fread(words, 1, sizeof words, file);
    (void)fclose(file);
    VkShaderModule module;
    MUST(vkCreateShaderModule(device, INFO(ShaderModule, SHADER_MODULE, .codeSize = size, .pCode = words), NULL,
                              &module));
    return *INFO(PipelineShaderStage, PIPELINE_SHADER_STAGE, .stage = stage, .module = module, .pName = "main");
}

static VkRenderPass make_pass(void) {
    const VkAttachmentDescription attachment = {.format = (VkFormat)FORMAT,
                                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                                .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                          .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}};
    VkRenderPass pass;
    MUST(vkCreateRenderPass(device,
                            INFO(RenderPass, RENDER_PASS, .attachmentCount = 1, .pAttachments = &attachment,
                                 .subpassCount = 1, .pSubpasses = &subpass),
                            NULL, &pass));
    return pass;
}

static VkPipeline make_drawing_pipeline(VkRenderPass pass, VkPipelineLayout layout) {
    const VkPipelineShaderStageCreateInfo stages[] = {load_stage("draw.vert.spv", VK_SHADER_STAGE_VERTEX_BIT),
                                                      load_stage("draw.frag.spv", VK_SHADER_STAGE_FRAGMENT_BIT)};
    const VkPipelineColorBlendAttachmentState blend = {
        VK_TRUE, VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = 0xF};
    const VkViewport viewport = {0, 0, SIZE, SIZE, 0, 1};
    const VkGraphicsPipelineCreateInfo *info = INFO(
        GraphicsPipeline, GRAPHICS_PIPELINE, .stageCount = 2, .pStages = stages,
        .pVertexInputState = STATE(VertexInput, VERTEX_INPUT, .flags = 0),
        .pInputAssemblyState = STATE(InputAssembly, INPUT_ASSEMBLY, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState = STATE(Viewport, VIEWPORT, .viewportCount = 1, .pViewports = &viewport, .scissorCount = 1,
                                .pScissors = &area),
        .pRasterizationState = STATE(Rasterization, RASTERIZATION, .lineWidth = 1),
        .pMultisampleState = STATE(Multisample, MULTISAMPLE, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        .pColorBlendState = STATE(ColorBlend, COLOR_BLEND, .attachmentCount = 1, .pAttachments = &blend),
        .layout = layout, .renderPass = pass);
    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines(device, NULL, 1, info, NULL, &pipeline));
    return pipeline;
}

static void wait_for_all(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

static void record_drawing(VkCommandBuffer commands, VkPipelineLayout layout, VkBuffer pixels) {
    VkImage image;
    MUST(vkCreateImage(device,
                       INFO(Image, IMAGE, .imageType = VK_IMAGE_TYPE_2D, .format = (VkFormat)FORMAT,
                            .extent = {SIZE, SIZE, 1}, .mipLevels = 1, .arrayLayers = 1,
                            .samples = VK_SAMPLE_COUNT_1_BIT,
                            .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT),
                       NULL, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image, &needs);
    MUST(vkBindImageMemory(device, image, allocate(needs.size), 0));
    VkImageView view;
    MUST(
        vkCreateImageView(device,
                          INFO(ImageView, IMAGE_VIEW, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                               .format = (VkFormat)FORMAT, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}),
                          NULL, &view));
    VkRenderPass pass = make_pass();
    VkFramebuffer target;
    MUST(vkCreateFramebuffer(device,
                             INFO(Framebuffer, FRAMEBUFFER, .renderPass = pass, .attachmentCount = 1,
                                  .pAttachments = &view, .width = SIZE, .height = SIZE, .layers = 1),
                             NULL, &target));

    const VkClearValue background = {.color = {{0.1F, 0.2F, 0.3F, 1}}};
    const VkRenderPassBeginInfo begin = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, pass, target, area, 1, &background};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, make_drawing_pipeline(pass, layout));
    vkCmdDraw(commands, 3, TRIANGLES, 0, 0);
    vkCmdEndRenderPass(commands);
    wait_for_all(commands);
    const VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                     .imageExtent = {SIZE, SIZE, 1}};
    vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, pixels, 1, &whole);
    wait_for_all(commands);
}

static void record_sums(VkCommandBuffer commands, VkPipelineLayout layout, VkDescriptorSetLayout set_layout,
                        VkBuffer pixels) {
    const VkDescriptorPoolSize one_buffer = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    VkDescriptorPool pool;
    MUST(vkCreateDescriptorPool(
        device, INFO(DescriptorPool, DESCRIPTOR_POOL, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &one_buffer),
        NULL, &pool));
    VkDescriptorSet set;
    const VkDescriptorSetAllocateInfo wanted = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1,
                                                &set_layout};
    MUST(vkAllocateDescriptorSets(device, &wanted, &set));
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                        .pBufferInfo = &(VkDescriptorBufferInfo){pixels, 0, BYTES}};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    const VkPipelineShaderStageCreateInfo stage = load_stage("sums.comp.spv", VK_SHADER_STAGE_COMPUTE_BIT);
    VkPipeline pipeline;
    MUST(vkCreateComputePipelines(
        device, NULL, 1, INFO(ComputePipeline, COMPUTE_PIPELINE, .stage = stage, .layout = layout), NULL, &pipeline));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, SIZE / 2, 1, 1);
}

static void draw_into(VkBuffer pixels) {
    const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT,
                                                  NULL};
    VkDescriptorSetLayout set_layout;
    MUST(vkCreateDescriptorSetLayout(
        device, INFO(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, .bindingCount = 1, .pBindings = &binding), NULL,
        &set_layout));
    VkPipelineLayout layout;
    MUST(vkCreatePipelineLayout(
        device, INFO(PipelineLayout, PIPELINE_LAYOUT, .setLayoutCount = 1, .pSetLayouts = &set_layout), NULL, &layout));
    VkCommandPool pool;
    MUST(vkCreateCommandPool(device, INFO(CommandPool, COMMAND_POOL, .flags = 0), NULL, &pool));
    VkCommandBuffer commands;
    const VkCommandBufferAllocateInfo wanted = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                                .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers(device, &wanted, &commands));
    MUST(vkBeginCommandBuffer(commands,
                              &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    record_drawing(commands, layout, pixels);
    record_sums(commands, layout, set_layout, pixels);
    MUST(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                     .pCommandBuffers = &commands};
    MUST(vkQueueSubmit(queue, 1, &submission, NULL));
    MUST(vkQueueWaitIdle(queue));
}

int main(int count, char **arguments) {
    require(count == 2 && chdir(arguments[1]) == 0, "entering the folder");
    open_device();
    VkBuffer pixels;
    MUST(vkCreateBuffer(device,
                        INFO(Buffer, BUFFER, .size = BYTES,
                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT),
                        NULL, &pixels));
    VkDeviceMemory memory = allocate(BYTES);
    MUST(vkBindBufferMemory(device, pixels, memory, 0));
    draw_into(pixels);
    void *bytes = NULL;
    MUST(vkMapMemory(device, memory, 0, BYTES, 0, &bytes));
    FILE *file = fopen("vulkan", "wb");
    require(file && fwrite(bytes, BYTES, 1, file) == 1 && fclose(file) == 0, "writing the pixels");
    print_llvm_libraries();
}
