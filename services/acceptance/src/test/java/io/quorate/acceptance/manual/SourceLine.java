package io.quorate.acceptance.manual;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A line of code and the {@code FILE:LINE} that it came from, so that a failure points at what to edit. */
record SourceLine(String origin, String text) {
    static List<SourceLine> of(Path file, int firstLine, String text) {
        List<String> lines = text.lines().toList();
        return IntStream.range(0, lines.size())
                .mapToObj(i -> new SourceLine(file.getFileName() + ":" + (firstLine + i), lines.get(i)))
                .toList();
    }

    static List<SourceLine> of(ManualPage page, ManualPage.Block block) {
        return of(page.file(), block.firstLine(), block.text());
    }

    static String join(List<SourceLine> lines) {
        return lines.stream().map(line -> line.text + "\n").collect(Collectors.joining());
    }

    /** Describes the line with this number, from 1. An error at the end of the input may lie past the last. */
    static String describe(List<SourceLine> lines, long number) {
        return lines.get((int) Math.max(1, Math.min(number, lines.size())) - 1).toString();
    }

    SourceLine with(String other) {
        return new SourceLine(origin, other);
    }

    @Override
    public String toString() {
        return origin + ": " + text.strip();
    }
}
