package io.quorate.acceptance.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A frame with its page's blocks spliced in. A directive is a line that starts with {@code #@} or {@code //@}, and TEXT
 * is any part of a block that no other block of the page has.
 *
 * <ul>
 *   <li>{@code run TEXT} splices in the block.
 *   <li>{@code line TEXT} splices in only that line, for a block whose lines belong in different places.
 *   <li>{@code skip TEXT because REASON} lists a block, or the rest of one, as {@linkplain SkippedBlockCheck not run}.
 *   <li>{@code paste TEXT} copies a block of any language as it is, as into a here-document.
 *   <li>{@code swap OLD => NEW} changes the next thing spliced in, and {@code after OLD => NEW} adds a line to it.
 * </ul>
 */
final class ManualFrame {
    private final ManualPage page;
    private final BlockLanguage language;
    private final Path file;
    private final List<SourceLine> code = new ArrayList<>();
    private final List<ManualPage.Block> skipped = new ArrayList<>();
    private final Set<SourceLine> covered = new HashSet<>();
    private final List<Edit> edits = new ArrayList<>();
    private boolean runsAnything;

    private record Edit(SourceLine directive, boolean adds, String old, String text) {}

    private ManualFrame(ManualPage page, BlockLanguage language, Path file) {
        this.page = page;
        this.language = language;
        this.file = file;
    }

    static Path file(Path frames, ManualPage page, BlockLanguage language) {
        return frames.resolve(page.name() + "." + language.extension);
    }

    /** Fails unless every directive fits the page, and every line of the page's code is run or skipped. */
    static ManualFrame splice(Path frames, ManualPage page, BlockLanguage language) throws IOException {
        ManualFrame frame = new ManualFrame(page, language, file(frames, page, language));
        for (SourceLine line :
                SourceLine.of(frame.file, 1, Files.exists(frame.file) ? Files.readString(frame.file) : "")) {
            if (line.text().strip().startsWith(language.directive)) {
                frame.obey(line);
            } else {
                frame.code.add(line);
            }
        }
        if (!frame.edits.isEmpty()) {
            throw fault(frame.edits.get(0).directive, "No block follows it.");
        }
        frame.requireCovered();
        return frame;
    }

    /** The program, unless the frame only skips. */
    Optional<List<SourceLine>> code() {
        return runsAnything ? Optional.of(List.copyOf(code)) : Optional.empty();
    }

    List<ManualPage.Block> skipped() {
        return List.copyOf(skipped);
    }

    private void obey(SourceLine directive) {
        String[] words = halves(
                directive,
                directive.text().strip().substring(language.directive.length()).strip(),
                " ");
        String text = words[1];
        switch (words[0]) {
            case "run" -> run(find(directive, text, true), "");
            case "line" -> run(find(directive, text, true), text);
            case "paste" -> code.addAll(edited(SourceLine.of(page, find(directive, text, false))));
            case "skip" -> {
                ManualPage.Block block = find(directive, halves(directive, text, " because ")[0], true);
                covered.addAll(SourceLine.of(page, block));
                skipped.add(block);
            }
            case "swap", "after" -> {
                String[] sides = halves(directive, text, " => ");
                edits.add(new Edit(directive, words[0].equals("after"), sides[0], sides[1]));
            }
            default -> throw fault(directive, "The directives are run, line, skip, paste, swap and after.");
        }
    }

    private void run(ManualPage.Block block, String wanted) {
        List<SourceLine> lines = SourceLine.of(page, block).stream()
                .filter(line -> line.text().contains(wanted))
                .toList();
        covered.addAll(lines);
        runsAnything = true;
        code.addAll(
                switch (block.language()) {
                    case "sh" -> ConsoleTranscript.ofCommands(edited(lines));
                    case "console" -> ConsoleTranscript.ofSession(edited(lines));
                    default -> edited(lines);
                });
    }

    private ManualPage.Block find(SourceLine directive, String text, boolean ownLanguage) {
        List<ManualPage.Block> found = page.blocks().stream()
                .filter(block -> !ownLanguage || language.tags.contains(block.language()))
                .filter(block -> block.text().contains(text))
                .toList();
        if (found.size() != 1) {
            throw fault(
                    directive,
                    found.size() + " blocks of " + page.file().getFileName()
                            + " have that text. Quote a part that only the block you mean has.");
        }
        return found.get(0);
    }

    private List<SourceLine> edited(List<SourceLine> original) {
        List<SourceLine> lines = original;
        for (Edit edit : edits) {
            if (lines.stream().noneMatch(line -> line.text().contains(edit.old))) {
                throw fault(edit.directive, "The block does not have '" + edit.old + "'.");
            }
            List<SourceLine> changed = new ArrayList<>();
            for (SourceLine line : lines) {
                changed.add(edit.adds ? line : line.with(line.text().replace(edit.old, edit.text)));
                if (edit.adds && line.text().contains(edit.old)) {
                    changed.add(edit.directive.with(edit.text));
                }
            }
            lines = changed;
        }
        edits.clear();
        return lines;
    }

    private void requireCovered() {
        List<String> faults = new ArrayList<>();
        for (ManualPage.Block block : page.blocks()) {
            SourceLine.of(page, block).stream()
                    .filter(line -> language.tags.contains(block.language()))
                    .filter(line -> !line.text().isBlank() && !covered.contains(line))
                    .findFirst()
                    .ifPresent(line -> faults.add("""
                            %1$s is neither run nor skipped. Add one of these lines to %2$s, with what it needs before it and checks after it:
                              %3$s run %4$s
                              %3$s skip %4$s because REASON""".formatted(
                            line.origin(), file, language.directive, line.text().strip())));
        }
        if (!faults.isEmpty()) {
            throw new AssertionError(String.join("\n", faults));
        }
    }

    private static String[] halves(SourceLine directive, String text, String separator) {
        int at = text.indexOf(separator);
        if (at < 0) {
            throw fault(directive, "It lacks '" + separator + "' and what follows that.");
        }
        return new String[] {text.substring(0, at), text.substring(at + separator.length())};
    }

    private static AssertionError fault(SourceLine directive, String problem) {
        return new AssertionError(directive + "\n" + problem);
    }
}
