// A NOR flash that holds its user to the rules, and loses power when `operations` runs out.

enum { PAGE_BYTES = 256, PAGES = 12 };

static uint8_t storage[PAGES * PAGE_BYTES];
static int operations = -1;

static int power_fails(void)
{
    return operations == 0 || (operations > 0 && --operations == 0);
}

static int flash_read(void *context, uint32_t offset, uint8_t *bytes, size_t count)
{
    REQUIRE(context == storage && offset + count <= sizeof storage);
    memcpy(bytes, storage + offset, count);
    return 0;
}

static int flash_program(void *context, uint32_t offset, const uint8_t *block)
{
    REQUIRE(context == storage && offset < sizeof storage);
    REQUIRE(offset % MFLD_FLASH_BLOCK_BYTES == 0 && (uintptr_t)block % 8 == 0);
    int fails = power_fails();
    for (int index = 0; index < (fails ? 5 : MFLD_FLASH_BLOCK_BYTES); index++) {
        REQUIRE(storage[offset + index] == 0xff);
        storage[offset + index] = block[index];
    }
    return fails;
}

static int flash_erase(void *context, uint32_t offset)
{
    REQUIRE(context == storage && offset < sizeof storage && offset % PAGE_BYTES == 0);
    int fails = power_fails();
    memset(storage + offset, 0xff, fails ? 5 : PAGE_BYTES);
    return fails;
}

static const mfld_flash flash = {flash_read, flash_program, flash_erase, storage, PAGE_BYTES, PAGES, 0};
