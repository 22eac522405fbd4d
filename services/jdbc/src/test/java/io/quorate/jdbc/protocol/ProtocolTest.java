package io.quorate.jdbc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProtocolTest {
    @Test
    void everyMessageComesBackAsItWasSent() {
        for (Request request : Samples.requests()) {
            assertThat(Request.decode(request.encode()).encode()).isEqualTo(request.encode());
            assertThat(Request.decode(request.encode())).hasSameClassAs(request);
        }
        for (Reply reply : Samples.replies()) {
            assertThat(Reply.decode(reply.encode())).usingRecursiveComparison().isEqualTo(reply);
        }
    }

    @Test
    void everyValueComesBackAsItWasSent() throws MalformedException {
        for (Object value : Samples.VALUES) {
            assertThat(Values.read(new Source(bytesOf(value)))).isEqualTo(value);
        }
    }

    @Test
    void valuesThatSqlCallsEqualHaveOneEncoding() {
        assertThat(bytesOf(-0.0)).isEqualTo(bytesOf(0.0));
        assertThat(bytesOf(-0.0f)).isEqualTo(bytesOf(0.0f));
        assertThat(bytesOf(Double.longBitsToDouble(0x7FF8000000000123L))).isEqualTo(bytesOf(Double.NaN));
    }

    @Test
    void aCutOrLengthenedMessageIsMalformed() {
        Samples.requests().forEach(request -> checkLengths(request.encode(), Request::decode));
        Samples.replies().forEach(reply -> checkLengths(reply.encode(), Reply::decode));
    }

    @Test
    void noChangedByteGivesAnyOtherFailure() {
        Samples.requests().forEach(request -> changeEachByte(request.encode(), Request::decode));
        Samples.replies().forEach(reply -> changeEachByte(reply.encode(), Reply::decode));
    }

    @Test
    void anUnknownVersionIsRefusedByNumber() {
        byte[] bytes = new Request.Hello().encode();
        bytes[0] = 9;
        assertThatThrownBy(() -> Request.decode(bytes)).hasMessageContaining("format version is 9");
    }

    @Test
    void aRepeatedTextIsSentOnce() {
        var step = new TransactionStep.Ran(Sql.of("x".repeat(1000)), Digest.of(new byte[0]));
        UUID id = new UUID(0, 0);
        assertThat(new Request.Commit(id, id, Collections.nCopies(10, step), true).encode())
                .hasSizeLessThan(2000);
    }

    @Test
    void aResultsDigestCoversItsLastPage() {
        assertThat(resultEndingIn("a").later()).hasSize(3);
        assertThat(resultEndingIn("a").digest()).isEqualTo(resultEndingIn("a").digest());
        assertThat(resultEndingIn("a").digest())
                .isNotEqualTo(resultEndingIn("b").digest());
    }

    @Test
    void aPageWithMoreRowsThanAPagerWritesIsMalformed() {
        assertThat(new Page(new byte[Limits.PAGE_BYTES]).rows(1)).hasSize(Limits.PAGE_BYTES);
        assertThatThrownBy(() -> new Page(new byte[Limits.PAGE_BYTES + 1]).rows(1))
                .isInstanceOf(SqlProtocolException.class);
    }

    private static Outcome.Rows resultEndingIn(String last) {
        Pager pager = new Pager(List.of(Column.of("A", SqlType.VARCHAR)), (digest, page) -> {});
        for (int i = 0; i < 3; i++) {
            pager.add(new Object[] {"x".repeat(Limits.PAGE_BYTES)});
        }
        pager.add(new Object[] {last});
        return pager.finish();
    }

    private static byte[] bytesOf(Object value) {
        return Values.write(SqlEncoding.newWriter(), value).toBytes();
    }

    private static void checkLengths(byte[] bytes, Consumer<byte[]> decoder) {
        IntStream.rangeClosed(0, bytes.length + 1)
                .filter(length -> length != bytes.length)
                .forEach(length -> assertThatThrownBy(() -> decoder.accept(Arrays.copyOf(bytes, length)))
                        .isInstanceOf(SqlProtocolException.class));
    }

    private static void changeEachByte(byte[] bytes, Consumer<byte[]> decoder) {
        for (int i = 0; i < bytes.length; i++) {
            for (int value : new int[] {0, 1, 0x7F, 0x80, 0xFF}) {
                byte[] changed = bytes.clone();
                changed[i] = (byte) value;
                Throwable thrown = catchThrowable(() -> decoder.accept(changed));
                assertThat(thrown == null || thrown instanceof SqlProtocolException)
                        .as("byte %d: %s", i, thrown)
                        .isTrue();
            }
        }
    }
}
