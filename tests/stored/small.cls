C4 I32 #0 shop/Order
C5 I24 #0 [java/lang/String
