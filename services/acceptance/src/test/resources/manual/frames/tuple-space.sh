#@ run the first command prints ["job",1]
wait $!
printed '["job",1]'

#@ run # ["/b/x","file",120]
prints '["/b/x","file",120]' quorate tuple rdp --space files '[null, "file", null]'
quorate down
rm -r cluster

cat >Ballot.java <<'END'
import io.quorate.tuples.Pattern;
import io.quorate.tuples.service.*;
#@ paste class Ballot
END
javac -cp "$(quorate classpath)" -d classes Ballot.java
mkdir -p classes/META-INF/services
echo Ballot >classes/META-INF/services/io.quorate.tuples.service.Policy
#@ run --policy Ballot
quorate tuple out --space votes '["client", "yes"]'
exits 4 quorate tuple out --space votes '["client", "yes"]'
