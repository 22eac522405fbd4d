package io.quorate.jdbc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SqlProtocolTest {
    @Test
    void everyMessageComesBackAsItWasSent() {
        for (SqlRequest request : SqlSampleMessages.requests()) {
            assertThat(SqlRequest.decode(request.encode()).encode()).isEqualTo(request.encode());
            assertThat(SqlRequest.decode(request.encode())).hasSameClassAs(request);
        }
        for (SqlReply reply : SqlSampleMessages.replies()) {
            assertThat(SqlReply.decode(reply.encode()))
                    .usingRecursiveComparison()
                    .isEqualTo(reply);
        }
    }

    @Test
    void everyValueComesBackAsItWasSent() throws MalformedException {
        for (Object value : SqlSampleMessages.VALUES) {
            assertThat(SqlValueFormat.read(new ByteReader(bytesOf(value)))).isEqualTo(value);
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
        SqlSampleMessages.requests().forEach(request -> checkLengths(request.encode(), SqlRequest::decode));
        SqlSampleMessages.replies().forEach(reply -> checkLengths(reply.encode(), SqlReply::decode));
    }

    @Test
    void noChangedByteGivesAnyOtherFailure() {
        SqlSampleMessages.requests().forEach(request -> changeEachByte(request.encode(), SqlRequest::decode));
        SqlSampleMessages.replies().forEach(reply -> changeEachByte(reply.encode(), SqlReply::decode));
    }

    @Test
    void anUnknownVersionIsRefusedByNumber() {
        byte[] bytes = new SqlRequest.Hello().encode();
        bytes[0] = 9;
        assertThatThrownBy(() -> SqlRequest.decode(bytes)).hasMessageContaining("format version is 9");
    }

    @Test
    void aRepeatedTextIsSentOnce() {
        var step = new TransactionStep.Ran(StatementCall.of("x".repeat(1000)), ResultDigest.of(new byte[0]));
        UUID id = new UUID(0, 0);
        assertThat(new SqlRequest.Commit(id, id, Collections.nCopies(10, step), true).encode())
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
        assertThat(new ResultPage(new byte[SqlProtocolLimits.PAGE_BYTES]).rows(1))
                .hasSize(SqlProtocolLimits.PAGE_BYTES);
        assertThatThrownBy(() -> new ResultPage(new byte[SqlProtocolLimits.PAGE_BYTES + 1]).rows(1))
                .isInstanceOf(SqlProtocolException.class);
    }

    private static StatementOutcome.Rows resultEndingIn(String last) {
        ResultPager pager = new ResultPager(List.of(ResultColumn.of("A", SqlType.VARCHAR)), (digest, page) -> {});
        for (int i = 0; i < 3; i++) {
            pager.add(new Object[] {"x".repeat(SqlProtocolLimits.PAGE_BYTES)});
        }
        pager.add(new Object[] {last});
        return pager.finish();
    }

    private static byte[] bytesOf(Object value) {
        return SqlValueFormat.write(SqlEncoding.newWriter(), value).toBytes();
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
