package io.quorate.acceptance.manual;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks themselves, on pages that are wrong. A tilde stands for a line end. */
@DisabledOnOs(OS.WINDOWS)
@Tag("acceptance")
class ManualFaultsTest {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            sh      ! true                      ! ``                           ! page.md:2 is neither run nor skipped
            sh      ! true~false                ! `#@ line true`               ! page.md:3 is neither run nor skipped
            sh      ! true                      ! `#@ run gone`                ! 0 blocks of page.md
            sh      ! true                      ! `#@ skip true`               ! lacks ' because '
            sh      ! true                      ! `#@ swap a => b~#@ run true` ! does not have 'a'
            sh      ! true~quorate kv gte~true  ! `#@ run gte`                 ! page.md:3: quorate kv gte
            sh      ! false | cat               ! `#@ run cat`                 ! page.md:2: false
            sh      ! echo "$(false)"           ! `#@ run echo`                ! page.md:2: echo
            sh      ! echo one                  ! `#@ run echo~printed two`    ! page.sh:2: printed two
            sh      ! true                      ! `#@ run true~exits 1 true`   ! page.sh:2: exits 1
            console ! $ echo one~two            ! `#@ run echo`                ! The page shows
            console ! $ echo one two~one ... x  ! `#@ run echo`                ! The page shows
            sh      ! quorate up --replica 4    ! `#@ skip up because slow`    ! Unknown option
            sh      ! scripts/gone              ! `#@ skip gone because slow`  ! scripts/gone
            sh      ! mvn test -Dtest=GoneTest  ! `#@ skip mvn because slow`   ! no GoneTest.java
            sh      ! mvn -Pgone test           ! `#@ skip mvn because slow`   ! profile gone
            sh      ! if true                   ! `#@ skip if because slow`    ! syntax error
            """)
    void aWrongShellBlockFails(String tag, String block, String frame, String message) throws IOException {
        assertFails(BlockLanguage.SHELL, tag, block, frame, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            int one = 1;~one.gone();        ! page.md:3: one.gone();
            int one = 1;~List.of().get(1);  ! page.md:3: List.of().get(1);
            interface One { void one(); }~assertExcerpt(One.class, Runnable.class); ! void one()
            """)
    void aWrongJavaBlockFails(String block, String message) throws IOException {
        String frame = "public class Examples extends SnippetFixtures { public void example() {~//@ run one~}}";
        assertFails(BlockLanguage.JAVA, "java", block, frame, message);
    }

    private void assertFails(BlockLanguage language, String tag, String block, String frame, String message)
            throws IOException {
        ManualPage page = ManualPage.read(
                Files.writeString(scratch.resolve("page.md"), ("```" + tag + "~" + block + "~```").replace('~', '\n')));
        Files.writeString(ManualFrame.file(scratch, page, language), frame.replace('~', '\n'));
        assertThatThrownBy(() -> ManualTest.check(scratch, page, language, scratch))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(message);
    }
}
