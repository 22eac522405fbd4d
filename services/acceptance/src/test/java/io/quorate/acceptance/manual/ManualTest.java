package io.quorate.acceptance.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
@Tag("acceptance")
class ManualTest {
    /** A frame spends much of its time waiting for disks and timers, which another can use. */
    private static final int FRAMES_AT_ONCE = 3;

    @TestFactory
    List<DynamicTest> everyBlockRunsOrIsSkippedForAReason(@TempDir Path scratch) throws IOException {
        String only = System.getProperty("manual.page");
        ExecutorService threads = Executors.newFixedThreadPool(FRAMES_AT_ONCE);
        List<DynamicTest> tests = new ArrayList<>();
        for (ManualPage page : pages()) {
            for (BlockLanguage language : BlockLanguage.values()) {
                if ((only == null || only.equals(page.name())) && isFramed(page, language)) {
                    String name = page.name() + "." + language.extension;
                    Path directory = Files.createDirectory(scratch.toRealPath().resolve(name));
                    Future<?> outcome = threads.submit(() -> {
                        check(Manual.FRAMES, page, language, directory);
                        return null;
                    });
                    tests.add(dynamicTest(name, () -> {
                        try {
                            outcome.get();
                        } catch (ExecutionException e) {
                            throw e.getCause();
                        }
                    }));
                }
            }
        }
        threads.shutdown();
        assertThat(tests).as("the frames of %s", only).isNotEmpty();
        return tests;
    }

    @Test
    void everyBlockSaysWhatItHolds() throws IOException {
        List<String> known = Stream.concat(
                        Arrays.stream(BlockLanguage.values()).flatMap(language -> language.tags.stream()),
                        BlockLanguage.DATA.stream())
                .sorted()
                .toList();
        assertThat(pages().stream()
                        .flatMap(page -> page.blocks().stream()
                                .filter(block -> !known.contains(block.language()))
                                .map(block -> page.file().getFileName() + ":" + block.firstLine())))
                .as("blocks whose fence should name one of %s, or a language that you add to Language.DATA", known)
                .isEmpty();
    }

    @Test
    void everyFrameHasItsPage() throws IOException {
        List<Path> possible = pages().stream()
                .flatMap(page -> Arrays.stream(BlockLanguage.values())
                        .map(language -> ManualFrame.file(Manual.FRAMES, page, language)))
                .toList();
        try (Stream<Path> frames = Files.list(Manual.FRAMES)) {
            assertThat(frames.filter(frame -> !possible.contains(frame)))
                    .as("frames to rename after their page, or to delete")
                    .isEmpty();
        }
    }

    static void check(Path frames, ManualPage page, BlockLanguage language, Path scratch) throws Exception {
        ManualFrame frame = ManualFrame.splice(frames, page, language);
        Optional<List<SourceLine>> code = frame.code();
        if (language == BlockLanguage.SHELL) {
            for (ManualPage.Block block : frame.skipped()) {
                SkippedBlockCheck.check(page, block);
            }
            if (code.isPresent()) {
                ShellRun.run(code.get(), scratch);
            }
        } else if (code.isPresent()) {
            JavaRun.run(code.get(), scratch);
        }
    }

    private static boolean isFramed(ManualPage page, BlockLanguage language) {
        return Files.exists(ManualFrame.file(Manual.FRAMES, page, language))
                || page.blocks().stream().anyMatch(block -> language.tags.contains(block.language()));
    }

    private static List<ManualPage> pages() throws IOException {
        List<ManualPage> pages = new ArrayList<>();
        for (Path file : Manual.pages()) {
            pages.add(ManualPage.read(file));
        }
        return pages;
    }
}
