package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.kv.Entry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
    private static final List<Entry> SAMPLE = List.of(entry("a", "1"), entry("é", "x y"));
    private static final List<String> PIECES = List.of(
            "a",
            ",",
            ";",
            "\"",
            "\n",
            "\r",
            " ",
            "\t",
            "\0",
            "=",
            "#",
            "é",
            "\uD83D\uDC00",
            "\uFEFF",
            "\uFFFD",
            "\u2003",
            "key",
            "quorate:text:",
            "quorate:base64:");

    @Property(seed = "11", tries = 500)
    void anyEntriesSurviveExportAndImport(@ForAll long seed, @ForAll boolean inert) throws IOException {
        Random random = new Random(seed);
        List<Entry> entries = Stream.generate(() -> new Entry(bytes(random, 1), bytes(random, 0)))
                .limit(random.nextInt(8))
                .toList();
        assertThat(read(export(entries, inert), UTF_8)).isEqualTo(entries);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "key,value\na,1\né,x y",
                "\uFEFFkey,value\r\na,1\r\né,x y\r\n",
                "key,value\ra,1\ré,x y\r",
                "sep=;\nKey;VALUE\na;1\n;\n\né;x y\n",
                "My export\n\n\"key\"\t\"value\"\na\t\"1\"\né\tx y\n",
                "key , value\n a , 1 \né, \"x y\"\n",
                ",value,key,\n,1,a,\n,x y,é,\n"
            })
    void filesAsPeopleSaveThemReadAlike(String file) throws IOException {
        assertThat(read(file.getBytes(UTF_8), UTF_8)).isEqualTo(SAMPLE);
    }

    @Test
    void otherEncodingsAreDetectedOrNamedButNeverGuessed() throws IOException {
        String file = "key,value\na,1\né,x y\n";
        assertThat(read(("\uFEFF" + file).getBytes(StandardCharsets.UTF_16LE), UTF_8))
                .isEqualTo(SAMPLE);
        Charset windows = Charset.forName("windows-1252");
        assertThat(read(file.getBytes(windows), windows)).isEqualTo(SAMPLE);
        assertThatThrownBy(() -> read(file.getBytes(windows), UTF_8)).hasMessageContainingAll("Line 3", "--encoding");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lonely", "a,b,c", ",no key", "a,\"open\nb,c", "a,\"x\"y", "a,quorate:base64:*"})
    void aBadRowIsReportedWithItsFirstLine(String row) {
        byte[] file = ("Title\r\nkey,value\r\nk,\"two\r\nlines\"\r\n\r\n" + row + "\r\n").getBytes(UTF_8);
        assertThatThrownBy(() -> read(file, UTF_8)).hasMessageStartingWith("Line 6: ");
    }

    @Test
    void rowsWithoutAHeaderAreRefused() {
        assertThatThrownBy(() -> read("a,1\n".getBytes(UTF_8), UTF_8)).hasMessageContaining("header");
    }

    @Test
    void theSpreadsheetFormStartsNoFieldAsAFormula() throws IOException {
        assertThat(new String(export(List.of(entry("@k", "=1+1")), true), UTF_8))
                .isEqualTo("key,value\nquorate:text:@k,quorate:text:=1+1\n");
    }

    private static byte[] export(List<Entry> entries, boolean inert) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ExportCommand.write(entries.iterator(), out, inert);
        return out.toByteArray();
    }

    private static List<Entry> read(byte[] file, Charset encoding) throws IOException {
        CsvRows rows = new CsvRows(new ByteArrayInputStream(file), encoding, false);
        return Stream.generate(rows::next).takeWhile(Objects::nonNull).toList();
    }

    private static Entry entry(String key, String value) {
        return new Entry(key.getBytes(UTF_8), value.getBytes(UTF_8));
    }

    private static byte[] bytes(Random random, int minPieces) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (int i = minPieces + random.nextInt(4); i > 0; i--) {
            if (random.nextInt(20) == 0) {
                out.write(random.nextInt());
            } else {
                out.writeBytes(PIECES.get(random.nextInt(PIECES.size())).getBytes(UTF_8));
            }
        }
        return out.toByteArray();
    }
}
