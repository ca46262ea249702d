100 ! Being here is the test of RUN. The count of failures comes in a byte that no program's memory covers.
110 CALL PEEK(-2,BAD):: PRINT "RUN";TAB(20);"PASS": :
120 IF BAD THEN PRINT "FAILED:";BAD ELSE PRINT "ALL PASS"
