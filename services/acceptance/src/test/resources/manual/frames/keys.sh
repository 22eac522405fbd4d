#@ run keytool -genkeypair
grep -q 'BEGIN PUBLIC KEY' 4.pub

quorate init
#@ run quorate renew
printed 'cluster/replica-0 until'
