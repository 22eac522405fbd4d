package io.quorate.cli.kv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.cli.io.TerminalText;
import io.quorate.text.DecodedText;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.csv.CSVFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImportExportFormatsTest {
    private static final List<String> SAMPLE = List.of(text(row("a", "1")), text(row("é", "x y")));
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

    @Property(seed = "11", tries = 1000)
    void anyRowsSurviveExportAndImport(@ForAll long seed, @ForAll KeyValueRow.Format format, @ForAll boolean inert)
            throws IOException {
        Random random = new Random(seed);
        List<KeyValueRow> rows = Stream.generate(() -> new KeyValueRow(bytes(random, 1), bytes(random, 0)))
                .limit(random.nextInt(format == KeyValueRow.Format.JSONL ? 1 : 0, 8))
                .toList();
        assertThat(read(export(rows, format, inert), UTF_8))
                .isEqualTo(rows.stream().map(ImportExportFormatsTest::text).toList());
    }

    private static List<KeyValueRow> readTsv(String file, ImportCommand.Quotes quotes) throws IOException {
        KeyValueRow.Source source =
                ImportCommand.open(() -> new ByteArrayInputStream(file.getBytes(UTF_8)), UTF_8, null, false, quotes);
        List<KeyValueRow> rows = new ArrayList<>();
        for (KeyValueRow row = source.next(); row != null; row = source.next()) {
            rows.add(row);
        }
        return rows;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "key\tvalue\na\t\"Heroes\nb\tplain\nc\tVinyl 12\"\n",
                "key\tvalue\r\na\t\"Heroes\"\r\nb\tplain\r\nc\tVinyl\r\n",
                "key\tvalue\na\t\"Heroes, the\"\nb\tplain\nc\tVinyl",
                "value\tkey\n\"Heroes\ta\n\nplain\tb\nVinyl 12\"\tc"
            })
    void quotesThatMayBeTextInATsvFileAreAskedAbout(String file) throws IOException {
        assertThatThrownBy(() -> readTsv(file, null))
                .hasMessageContainingAll("Line 2", "--quotes text", "--quotes csv");
        assertThat(readTsv(file, ImportCommand.Quotes.TEXT))
                .hasSize(3)
                .first()
                .satisfies(row -> assertThat(new String(row.value(), UTF_8)).startsWith("\"Heroes"));
    }

    @Test
    void aFaultyRowBetweenTwoQuotesDoesNotHideTheDoubt() {
        assertThatThrownBy(() -> readTsv("key\tvalue\na\t\"Heroes\nno value\nc\tVinyl 12\"\n", null))
                .hasMessageContainingAll("Line 2", "--quotes text");
    }

    /** Release 1.0.0 quoted these as CSV does, also in TSV. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "two\nlines",
                "a\ttab",
                "say \"hi\"",
                "\"Heroes\"",
                " padded ",
                "#1",
                "ends\n",
                "one\ttab\nand\ta line"
            })
    void theQuotesOfAnEarlierTsvExportRaiseNoDoubt(String value) throws IOException {
        String file = "key\tvalue\n"
                + CSVFormat.RFC4180.builder().setDelimiter('\t').get().format("k", value) + "\nlast\trow\n";
        assertThat(readTsv(file, null))
                .extracting(row -> new String(row.value(), UTF_8))
                .containsExactly(value, "row");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "key,value\na,1\né,x y",
                "\uFEFFkey,value\r\na,1\r\né,x y\r\n",
                "\"key\" ,\"value\"\na ,1\né ,x y\n",
                "\"Unclosed title\n\"A\" title, 12\"\nkey|value\na|1\né|x y\n",
                "key,value\ra,1\ré,x y\r",
                "sep=;\nKey;VALUE\na;1\n;\n\né;x y\n",
                "My export\n\n\"key\"\t\"value\"\na\t\"1\"\né\tx y\n",
                "key , value\n a , 1 \né, \"x y\"\n",
                ",value,key,\n,1,a,\n,x y,é,\n",
                "\"No., old\",key,value,Remarks \n7,a,1,\"so, so\"\n8,é,x y\n",
                "\uFEFF{\"key\":\"a\",\"value\":1}\r\n\r\n {\"Value\": \"x y\", \"keyBase64\": \"w6k=\"}"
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
        byte[] unmarked = file.getBytes(StandardCharsets.UTF_16LE);
        assertThat(read(unmarked, StandardCharsets.UTF_16LE)).isEqualTo(SAMPLE);
        assertThatThrownBy(() -> read(unmarked, UTF_8)).hasMessageContaining("--encoding UTF-16LE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"lonely", "a,b,c", "a,\"open\nb,c", "a,\"x\"y", "a,quorate:base64:*"})
    void aBadRowIsReportedWithItsFirstLine(String row) {
        byte[] file = ("Title\r\nkey,value\r\nk,\"two\r\nlines\"\r\n\r\n" + row + "\r\n").getBytes(UTF_8);
        assertThatThrownBy(() -> read(file, UTF_8)).hasMessageStartingWith("Line 6: ");
    }

    @Test
    void furtherColumnsAreNamedAndHideNoMistake() throws IOException {
        String header = "key,value,Remarks ";
        DecodedText text = new DecodedText(new ByteArrayInputStream(header.getBytes(UTF_8)), UTF_8);
        assertThat(new CsvRowReader(text, false, true).otherColumns()).containsExactly("remarks");
        assertThat(read((header + "\na, 1 ,x").getBytes(UTF_8), UTF_8)).containsExactly(text(row("a", " 1 ")));
        assertThatThrownBy(() -> read((header + "\na,1,5,x").getBytes(UTF_8), UTF_8))
                .hasMessageContaining("Line 2: There are more fields");
        for (String more : List.of(",value", ",\"two\nlines,b\"", ",column".repeat(1000))) {
            assertThatThrownBy(() -> read((header + more).getBytes(UTF_8), UTF_8))
                    .hasMessageContaining("Line 1: The header");
        }
    }

    @Test
    void rowsWithoutAHeaderAreRefused() {
        assertThatThrownBy(() -> read("a,1\n".getBytes(UTF_8), UTF_8)).hasMessageContaining("header");
    }

    @Test
    void theSpreadsheetFormStartsNoFieldAsAFormula() throws IOException {
        assertThat(new String(
                        export(List.of(row("@k", "=1+1"), row("k", "a;=1")), KeyValueRow.Format.CSV, true), UTF_8))
                .isEqualTo("key,value\nquorate:text:@k,quorate:text:=1+1\nk,quorate:base64:YTs9MQ==\n");
    }

    @Test
    void jsonThatIsNoStringIsStoredAsItIsSpelled() throws IOException {
        String value = "{\"a\": [1.10, \"" + "}".repeat(40_000) + "\"]}";
        assertThat(read(("{\"key\":1.50,\"value\": " + value + " }").getBytes(UTF_8), UTF_8))
                .containsExactly(text(row("1.50", value)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[]",
                "{'key':'a'}",
                "{'key':'a','value':null}",
                "{'key':'a','value':'1'",
                "{'key':'a','value':1} 2",
                "{'key':'a','value':1,'ttl':5}",
                "{'key':'a','keyBase64':'YQ==','value':1}",
                "{'key':'a','valueBase64':'*'}",
                "{'key':'a','value':'\\ud800'}"
            })
    void aBadLineOfJsonIsReportedWithItsNumber(String line) {
        byte[] file =
                ("{'key':'a','value':1}\r\n\r\n" + line).replace('\'', '"').getBytes(UTF_8);
        assertThatThrownBy(() -> read(file, UTF_8)).hasMessageStartingWith("Line 3: ");
    }

    private static byte[] export(List<KeyValueRow> rows, KeyValueRow.Format format, boolean inert) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ExportCommand.write(new ArrayDeque<>(rows)::poll, out, format, inert);
        return out.toByteArray();
    }

    private static List<String> read(byte[] file, Charset encoding) throws IOException {
        KeyValueRow.Source source =
                ImportCommand.open(() -> new ByteArrayInputStream(file), encoding, null, false, null);
        List<String> rows = new ArrayList<>();
        for (KeyValueRow row = source.next(); row != null; row = source.next()) {
            rows.add(text(row));
        }
        return rows;
    }

    private static String text(KeyValueRow row) {
        return TerminalText.escape(row.key()) + '\t' + TerminalText.escape(row.value());
    }

    private static KeyValueRow row(String key, String value) {
        return new KeyValueRow(key.getBytes(UTF_8), value.getBytes(UTF_8));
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

    @Test
    void adviceOnAnEncodingFitsTheFile() {
        assertThatThrownBy(() -> read("PK\3\4\0\0".getBytes(UTF_8), UTF_8)).hasMessageContaining("may not be text");
        assertThatThrownBy(() -> read("{\"key\":\"a\"}".getBytes(StandardCharsets.UTF_16LE), UTF_8))
                .hasMessageContaining("--encoding UTF-16LE");
        byte[] marked = "\uFEFFkey,value\na,bc".getBytes(StandardCharsets.UTF_16LE);
        assertThatThrownBy(() -> read(Arrays.copyOf(marked, marked.length - 1), UTF_8))
                .hasMessageContaining("cut short")
                .hasMessageNotContaining("--encoding");
    }
}
