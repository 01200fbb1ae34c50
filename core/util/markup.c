#include "util/markup.h"

#include <jansson.h>
#include <string.h>

const char *markup_escape(struct arena *arena, const char *text)
{
    json_auto_t *utf8 = json_string(text); // NULL if a compiler's message is in another encoding
    struct buffer out = {.arena = arena};
    // XML forbids U+FFFE and U+FFFF, like most control characters.
    text = text_replace(arena, text, "\xEF\xBF\xBE", "?");
    text = text_replace(arena, text, "\xEF\xBF\xBF", "?");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (strchr("<>&\"", *at))
            buffer_add(&out, "&#%d;", *at);
        else if ((*at < ' ' && !strchr("\n\t", *at)) || (*at >= 0x80 && !utf8))
            buffer_add(&out, "?");
        else
            buffer_add_bytes(&out, at, 1);
    }
    return buffer_text(&out);
}

const char *duration_text(struct arena *arena, double seconds)
{
    if (seconds < 60)
        return text_format(arena, "%.1f s", seconds);
    return text_format(arena, "%d min %02d s", (int)seconds / 60, (int)seconds % 60);
}
