package io.quorate.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecodedTextTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkOverrulesTheCallersEncodingAndIsDropped(String charset) throws IOException {
        byte[] bytes = "\uFEFFé\r\nb\rc".getBytes(charset);
        DecodedText text = new DecodedText(new ByteArrayInputStream(bytes), ISO_8859_1);

        assertThat(text.reader().lines()).containsExactly("é", "b", "c");
        assertThat(DecodedText.decode("\uFEFF".getBytes(charset))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a", "é", "abc", "\uFFFD", "\uD83D\uDC00", "a\uFEFF"})
    void validTextIsKeptWhateverItsLength(String text) {
        assertThat(DecodedText.decode(text.getBytes(UTF_8))).isEqualTo(text);
        assertThat(DecodedText.hasInvalidBytes(text)).isFalse();
    }

    @Test
    void invalidBytesShowOnlyInTheirOwnLine() {
        String text = DecodedText.decode("a\ncafé\nb".getBytes(ISO_8859_1));

        assertThat(text.lines().map(DecodedText::hasInvalidBytes)).containsExactly(false, true, false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"?", "ls", "help"})
    void aShortFirstLineIsGivenWithoutWaitingForMoreInput(String typed) throws IOException {
        InputStream keyboard = new ByteArrayInputStream((typed + "\n").getBytes(UTF_8)) {
            @Override
            public synchronized int read() {
                assertThat(available()).as("bytes that can be read at once").isPositive();
                return super.read();
            }

            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                assertThat(available()).as("bytes that can be read at once").isPositive();
                return super.read(buffer, offset, length);
            }
        };

        assertThat(new DecodedText(keyboard, UTF_8).readLine(100)).isEqualTo(typed);
    }
}
