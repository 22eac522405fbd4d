package io.quorate.crypto;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With and without Corretto, the same signatures are made and accepted, whatever a faulty signer contrives. */
class Ed25519SchemeTest {
    private static final BigInteger P = TWO.pow(255).subtract(BigInteger.valueOf(19));
    private static final BigInteger L = TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));
    private static final BigInteger D = divide(BigInteger.valueOf(-121665), BigInteger.valueOf(121666));
    private static final Point NEUTRAL = new Point(ZERO, ONE);
    private static final Point BASE = Point.at(divide(BigInteger.valueOf(4), BigInteger.valueOf(5)));

    private final CorrettoEd25519 corretto = CorrettoEd25519.load();
    private final SignatureScheme plain = new Ed25519Scheme();
    private final SignatureScheme accelerated = new Ed25519Scheme(() -> corretto);
    private final Random random = new Random(1);

    private record Point(BigInteger x, BigInteger y) {
        static Point at(BigInteger y) {
            BigInteger square =
                    divide(y.pow(2).subtract(ONE), D.multiply(y.pow(2)).add(ONE));
            BigInteger x = square.modPow(P.add(BigInteger.valueOf(3)).shiftRight(3), P);
            if (!x.modPow(TWO, P).equals(square)) {
                x = x.multiply(TWO.modPow(P.shiftRight(2), P)).mod(P);
            }
            return x.modPow(TWO, P).equals(square) ? new Point(x.testBit(0) ? P.subtract(x) : x, y) : null;
        }

        Point plus(Point other) {
            BigInteger cross = D.multiply(x).multiply(other.x).multiply(y).multiply(other.y);
            return new Point(
                    divide(x.multiply(other.y).add(y.multiply(other.x)), ONE.add(cross)),
                    divide(y.multiply(other.y).add(x.multiply(other.x)), ONE.subtract(cross)));
        }

        Point times(BigInteger factor) {
            Point sum = NEUTRAL;
            for (int bit = factor.bitLength() - 1; bit >= 0; bit--) {
                sum = factor.testBit(bit) ? sum.plus(sum).plus(this) : sum.plus(sum);
            }
            return sum;
        }

        byte[] bytes() {
            return littleEndian(x.testBit(0) ? y.setBit(255) : y);
        }
    }

    private static BigInteger divide(BigInteger dividend, BigInteger divisor) {
        return dividend.multiply(divisor.modInverse(P)).mod(P);
    }

    private static byte[] littleEndian(BigInteger number) {
        return Arrays.copyOf(org.bouncycastle.util.Arrays.reverse(number.toByteArray()), 32);
    }

    @BeforeEach
    void needsThePlatformsLibrary() {
        assumeTrue(corretto != null, "Corretto does not load here");
    }

    @Test
    void bothMakeTheSameSignatureAndRefuseEveryFlippedBit() {
        byte[] secret = Digest.nonce(random).toBytes();
        byte[] signature = accelerated.signer(secret).sign(secret);
        assertThat(signature).isEqualTo(plain.signer(secret).sign(secret));
        SignatureVerifier verifier = accelerated.verifier(plain.signer(secret).publicPart());
        for (int bit = 0; bit < 512; bit++) {
            byte[] altered = signature.clone();
            altered[bit / 8] ^= (byte) (1 << (bit % 8));
            assertThat(verifier.verify(secret, altered)).isFalse();
            assertThat(verifier.verify(secret, signature)).isTrue();
        }
    }

    @Test
    void bothAgreeOnPointsOfSmallAndMixedOrderAndOnUnreducedScalars() throws Exception {
        List<Point> small = smallPoints();
        Set<String> verdicts = new TreeSet<>();
        for (BigInteger secret : List.of(ZERO, BigInteger.valueOf(12345))) {
            for (BigInteger nonce : List.of(ZERO, BigInteger.valueOf(6789))) {
                for (int twist = 0; twist < 8 * 8 * 8; twist++) {
                    byte[] key = BASE.times(secret).plus(small.get(twist % 8)).bytes();
                    byte[] commitment =
                            BASE.times(nonce).plus(small.get(twist / 8 % 8)).bytes();
                    byte[] message = {(byte) (twist / 64)};
                    BigInteger scalar = challenge(commitment, key, message)
                            .multiply(secret)
                            .add(nonce)
                            .mod(L);
                    for (BigInteger written : List.of(scalar, scalar.add(L))) {
                        byte[] signature = ByteBuffer.allocate(64)
                                .put(commitment)
                                .put(littleEndian(written))
                                .array();
                        boolean valid = plain.verifier(key).verify(message, signature);
                        assertThat(accelerated.verifier(key).verify(message, signature))
                                .isEqualTo(valid);
                        verdicts.add(valid + " " + corretto.verifier(key).verify(message, signature));
                    }
                }
            }
        }
        assertThat(verdicts).as("left to themselves, they differ both ways").hasSize(4);
    }

    private static List<Point> smallPoints() {
        for (int y = 2; ; y++) {
            Point any = Point.at(BigInteger.valueOf(y));
            Point small = any == null ? NEUTRAL : any.times(L);
            if (!small.times(BigInteger.valueOf(4)).equals(NEUTRAL)) {
                return Stream.iterate(NEUTRAL, small::plus).limit(8).toList();
            }
        }
    }

    private static BigInteger challenge(byte[] commitment, byte[] key, byte[] message) throws Exception {
        MessageDigest hash = MessageDigest.getInstance("SHA-512");
        hash.update(commitment);
        hash.update(key);
        return new BigInteger(1, org.bouncycastle.util.Arrays.reverse(hash.digest(message))).mod(L);
    }
}
