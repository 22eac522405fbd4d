package io.quorate.acceptance.manual;

import java.util.Set;

/** The kinds of frame, each with the blocks that it answers for. */
enum BlockLanguage {
    SHELL("sh", "#@", Set.of("sh", "console")),
    JAVA("java", "//@", Set.of("java"));

    /** Blocks that are not programs. Any other tag is refused, so that {@code bash} cannot hide a command. */
    static final Set<String> DATA = Set.of("text", "json", "properties", "xml", "yaml", "csv", "kotlin");

    final String extension;
    final String directive;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable
    final Set<String> tags;

    BlockLanguage(String extension, String directive, Set<String> tags) {
        this.extension = extension;
        this.directive = directive;
        this.tags = tags;
    }
}
