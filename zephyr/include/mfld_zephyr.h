/* A flash partition as the checkpoints' flash, for an exported sensor or for the C library:
 *
 *     motor_flash flash;
 *     if (MFLD_OPEN_PARTITION(&flash, FIXED_PARTITION_ID(storage_partition))) {
 *         motor_begin(&flash);
 *     }
 *
 * The partition's pages must be of one size. */

#ifndef MFLD_ZEPHYR_H
#define MFLD_ZEPHYR_H

#include <zephyr/drivers/flash.h>
#include <zephyr/storage/flash_map.h>

static inline uint32_t mfld_partition_block(const struct flash_area *area)
{
    return flash_area_align(area) < 32 ? 32 : flash_area_align(area);
}

/* Or 0 if the driver does not say. */
static inline uint32_t mfld_partition_page(const struct flash_area *area)
{
    struct flash_pages_info page;
    return flash_get_page_info_by_offs(flash_area_get_device(area), area->fa_off, &page) == 0 ? page.size : 0;
}

static inline int mfld_partition_read(void *area, uint32_t offset, uint8_t *bytes, size_t count)
{
    return flash_area_read(area, offset, bytes, count);
}

static inline int mfld_partition_program(void *area, uint32_t offset, const uint8_t *block)
{
    return flash_area_write(area, offset, block, mfld_partition_block(area));
}

static inline int mfld_partition_erase(void *area, uint32_t offset)
{
    return flash_area_erase(area, offset, mfld_partition_page(area));
}

/* Fills `*flash` for the partition with this `id`, and says whether it could. */
#define MFLD_OPEN_PARTITION(flash, id) \
    ({ \
        const struct flash_area *area_; \
        uint32_t page_ = flash_area_open(id, &area_) == 0 ? mfld_partition_page(area_) : 0; \
        if (page_ != 0) { \
            *(flash) = (__typeof__(*(flash))){mfld_partition_read, mfld_partition_program, mfld_partition_erase, (void *)area_, \
                                              page_, area_->fa_size / page_, mfld_partition_block(area_)}; \
        } \
        page_ != 0; \
    })

#endif
