package io.quorate.fuzz;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.quorate.atomicfiles.MarkFormats;
import io.quorate.codec.CodecFormats;
import io.quorate.durability.backup.BackupFormats;
import io.quorate.durability.files.checkpoints.CheckpointFormats;
import io.quorate.durability.files.log.LogFormats;
import io.quorate.execution.state.StateFormats;
import io.quorate.identity.CredentialsFormats;
import io.quorate.jdbc.protocol.SqlMessageFormats;
import io.quorate.kv.KeyValueFormats;
import io.quorate.message.MessageFormats;
import io.quorate.runtime.directory.StopFormats;
import io.quorate.settings.SettingsFormats;
import io.quorate.sql.SqlFormats;
import io.quorate.transport.TransportFormats;
import io.quorate.tuples.TupleFormats;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.MethodSource;

/** The fuzz targets. Maven runs each on its seeds alone, and {@code scripts/fuzz} fuzzes one. */
@Timeout(10) // Jazzer takes this as the limit for one input.
class DecodersTest {
    /**
     * The target is built together with its seeds, so that a run loads only its own decoders and counts only their
     * coverage.
     */
    private static FuzzTarget target;

    static Stream<byte[]> wire() throws Exception {
        return choose(
                MessageFormats.message(),
                MessageFormats.result(),
                MessageFormats.order(),
                MessageFormats.change(),
                MessageFormats.viewPage(),
                SqlMessageFormats.request(),
                SqlMessageFormats.firstReleaseRequest(),
                SqlMessageFormats.zone(),
                SqlMessageFormats.reply(),
                TransportFormats.hello(),
                TransportFormats.frames(),
                CodecFormats.fields(),
                CodecFormats.records());
    }

    @MethodSource
    @FuzzTest
    void wire(byte[] input) throws Exception {
        target.run(input);
    }

    static Stream<byte[]> log() throws Exception {
        return choose(LogFormats.asStored(), LogFormats.withChecksumsFixed());
    }

    @MethodSource
    @FuzzTest
    void log(byte[] input) throws Exception {
        target.run(input);
    }

    static Stream<byte[]> checkpoint() throws Exception {
        return choose(
                CheckpointFormats.file(),
                BackupFormats.file(),
                StateFormats.state(),
                TupleFormats.snapshot(),
                TupleFormats.requests(),
                TupleFormats.answer(),
                KeyValueFormats.snapshot(),
                KeyValueFormats.requests());
    }

    @MethodSource
    @FuzzTest
    void checkpoint(byte[] input) throws Exception {
        target.run(input);
    }

    static Stream<byte[]> sql() throws Exception {
        return choose(SqlFormats.text(), SqlFormats.statement(), SqlFormats.dump(), SqlFormats.portableDump());
    }

    @MethodSource
    @FuzzTest
    void sql(byte[] input) throws Exception {
        target.run(input);
    }

    static Stream<byte[]> settings() throws Exception {
        return choose(
                SettingsFormats.file(),
                SettingsFormats.value(),
                StopFormats.stop(),
                MarkFormats.mark(),
                CredentialsFormats.text(),
                CredentialsFormats.blocks());
    }

    @MethodSource
    @FuzzTest
    void settings(byte[] input) throws Exception {
        target.run(input);
    }

    @AfterAll
    static void report() {
        if (target != null) {
            target.report();
        }
    }

    private static Stream<byte[]> choose(FuzzedFormat... formats) throws Exception {
        report();
        target = new FuzzTarget(formats);
        return target.seeds();
    }
}
