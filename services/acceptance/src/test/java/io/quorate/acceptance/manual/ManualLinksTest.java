package io.quorate.acceptance.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualLinksTest {
    @Test
    void everyLinkLeadsSomewhere() throws IOException {
        LinkChecker links = new LinkChecker();
        List<String> broken = new ArrayList<>();
        for (Path page : Manual.pages()) {
            broken.addAll(links.broken(page));
        }
        assertThat(broken).as("links to a file or heading that does not exist").isEmpty();
    }

    @Test
    void aMissingFileOrHeadingIsFound(@TempDir Path scratch) throws IOException {
        Path page = Files.writeString(scratch.resolve("a.md"), """
                # The `quorate` command's use
                ## Twice
                ## Twice
                [1](#the-quorate-commands-use) [2](a.md#twice-1) [3](https://example.org/#none) `[4](none.md)`
                | [5](b.md) | [6](a.md#twice-2) |
                ![7](c.svg)
                """);
        assertThat(new LinkChecker().broken(page))
                .containsExactly("a.md:5: b.md", "a.md:5: a.md#twice-2", "a.md:6: c.svg");
    }
}
