package io.quorate.benchmarks.faulty.traffic;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Gets the JIT compiler to compile AES-GCM before an attack starts. The JDK uses the processor's AES instructions only
 * in compiled code, and compiling takes thousands of records. Until then, an attacker that sends hundreds of megabytes
 * would take a core from the replicas for seconds, and distort the measurement.
 */
final class CipherWarmUp {
    private static final int RECORDS = 50_000;
    private static final int RECORD_BYTES = 256;
    private static final int TAG_BYTES = 16;
    private static final int NONCE_BYTES = 12;

    private CipherWarmUp() {}

    /** Encrypts small records, and throws them away. */
    static void run() {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            SecretKeySpec key = new SecretKeySpec(new byte[32], "AES");
            byte[] record = new byte[RECORD_BYTES + TAG_BYTES];
            for (int i = 0; i < RECORDS; i++) {
                byte[] nonce = ByteBuffer.allocate(NONCE_BYTES).putInt(i).array();
                cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(Byte.SIZE * TAG_BYTES, nonce));
                cipher.doFinal(ByteBuffer.wrap(record, 0, RECORD_BYTES), ByteBuffer.wrap(record));
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JDK cannot encrypt with AES-GCM", e);
        }
    }
}
